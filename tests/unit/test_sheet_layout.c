/* The titles, rows and sections of a sheet. */
#include "tests/support/unit.h"

#include "tests/support/sheet_examples.h"

#define ONE "sacn:1 @10.0.0.21"

static void a_name_and_an_address_go_by_many_titles(void **state)
{
    static const struct sheet_example examples[] = {
        {"Node;Universe;IP Addr", ONE},
        {"Device;Universe(s);I.P.", ONE},
        {"Hostname;Univ.;IPv4", ONE},
        {"Label;Uni;IPv4 address", ONE},
        {"Fixture;DMX Universe;Node IP", ONE},
        {"Gateway;Universe #;Gateway IP", ONE},
        {"Short Name;Output universes;Static IP", ONE},
        {"device_name;universe_id;ip_address", ONE},
        {"NodeName;UniverseNo;IPAddress", ONE},
        {"Position;Reads;Address", ONE},
        {"Unit;Rx;IP / Mask", ONE},
        {"Gerätename;Universum;IP-Adresse", ONE},
        {"Bezeichnung;Universen;Adresse", ONE},
        {"Nom de l’appareil;N° d'univers;Adresse IP", ONE},
        {"Nombre;Universo;Dirección IP", ONE},
        {"Nome;Universi;Indirizzo IP", ONE},
        {"Naam;Universe;IP-adres", ONE},
        {"Имя;Вселенная;IP-адрес", ONE},
        {"名前;ユニバース;IPアドレス", ONE},
        {"# name;universes (e.g. sacn:1-4);ip (optional)", ONE},
        {"Name;Universe;Console IP", "!does not say whose"},
        {"Name;Universe;Wo", "!does not say whose"},
        {"Thing;Universe;IP", "!line 1 has no title for the names"},
        {"Name;Stuff;IP", "!no title for the universes"},
        {"Name;Input universes;IP", "!could hold what a DMX input sends"},
        {"Name;Forbidden universes;IP", "!does not say what for"},
        {"Name;Eos universe;IP", "!desk's own numbers"}};

    (void)state;
    ASSERT_CELLS("", "\nx;sACN 1;10.0.0.21\n", examples);
}

static void other_columns_give_no_rights(void **state)
{
    static const struct sheet_example examples[] = {
        {"Name,Universe,Address,IP\nx,sACN 1,101,10.0.0.21", ONE},
        {"Name,Universe,DMX Address\nx,sACN 1,1/101", "sacn:1"},
        {"Name,Universe,IP,Subnet,Gateway\nx,sACN 1,10.0.0.21,255.0.0.0,10.0.0.1", ONE},
        {"Name,Universe,IP,Subnet\nx,Art-Net 1,2.0.0.1,255.0.0.0", "artnet:1 @2.0.0.1"},
        {"Name,Universe,Multicast IP,Console IP,IP\nx,sACN 1,239.255.0.1,10.0.0.1,10.0.0.21", ONE},
        {"Name,Universe,Old universe,Universe name\nx,sACN 1,sACN 7,Front 2", "sacn:1"},
        {"Name,Console universe,Art-Net\nx,1,0", "artnet:0"},
        {"Name,Protocol,Outputs,Universes\nx,sACN,4,7", "sacn:7"},
        {"Name,Protocol,Output,Universe\nx,sACN,2,7", "sacn:7"},
        {"Name,Universe,Universe size,Sync universe\nx,sACN 1,510,7962", "sacn:1"},
        {"Name,IP (10.0.0.x),Universe\nx,21,sACN 1", "!parts of IP addresses"},
        {"Name,Universe,IP rating\nx,sACN 1,65", "sacn:1"},
        {"Name,Universe,Priority\nx,sACN 1,100", "sacn:1"},
        {"Name,Send,Priority\nx,sACN 1,100", ">sacn:1 up to 100"},
        {"#,Name,Type,Universe\n#1,x,Node,sACN 1", "sacn:1"},
        {"Name,Universe\nx,sACN 1,spare fuse", "sacn:1"},
        {"Name,Universe,Frobs\nx,sACN 1,sACN 2", "!does not say what for"},
        {"Name,Universes,,IP\nx,sACN 1,sACN 2,10.0.0.21", "!cell C2"},
        {"Name,Protocol,Universe,Art-Net universe\nx,Art-Net,1,0", "!differs from cell C2"},
        {"Name,Universes,Send\nx,sacn:1,2", "!names no protocol"}};

    (void)state;
    ASSERT_CELLS("", "\n", examples);
}

static void universes_may_take_several_columns(void **state)
{
    static const struct sheet_example examples[] = {
        {"Name,Universe,Universe 2,Universe 3\nx,sACN 1,sACN 2,3", "sacn:1-3"},
        {"Name,Port 1 Universe,Port 2 Universe\nx,sACN 1,sACN 2", "sacn:1-2"},
        {"Name,Protocol,Port A,Port B,Port C\nx,sACN,1,-,5", "sacn:1,5"},
        {"Name,Protokoll,DMX 1,Out 2,U3\nx,E1.31,1,2,3", "sacn:1-3"},
        {"Name,sACN,Art-Net\nx,1-4,0", "sacn:1-4,artnet:0"},
        {"Name,Universe (Art-Net 4)\nx,0-3", "artnet:0-3"},
        {"Name,Type,Universe\nx,Art-Net 4,0-3", "artnet:0-3"},
        {"Name,Via,Universe\nx,sACN (unicast),3", "sacn:3"},
        {"Name,Protocol 1,Universe 1,Protocol 2,Universe 2\nx,sACN,1,Art-Net,2", "sacn:1,artnet:2"},
        {"Name,Net,Sub-Net,Universe\nx,1,2,0-3", "artnet:288-291"},
        {"Name,Net (0-127),Subnet (0-15),Universe (0-15)\nx,0,1,2", "artnet:18"},
        {"Name,Protocol,Net,Subnet,Universe\nx,Art-Net,0,1,18", "artnet:18"},
        {"Name,Protocol,Net,Subnet,Universe\nx,sACN,0,0,18", "sacn:18"},
        {"Name,Net,Port 1 Sub,Port 1 Uni,Port 2 Sub,Port 2 Uni\nx,1,0,1,1,1", "artnet:257,273"},
        {"Name,Sub:Uni\nx,1:2", "artnet:18"},
        {"Name,Sub-Uni\nx,0-1", "!a range, or a sub-net and a universe"},
        {"Name,Sub-Uni\nx,1:0-3", "artnet:16-19"},
        {"Name,Art-Net Sub-Net,Art-Net Universe\nx,A,F", "artnet:175"},
        {"Name,sACN Out\nx,1-8", "!what a device sends to the network"},
        {"Name,sACN Out 1,sACN Out 2\nx,1,2", "sacn:1-2"},
        {"Name,Net/Sub/Uni\nx,0/1/2", "artnet:18"},
        {"Name,Port-Address\nx,18", "artnet:18"},
        {"Name,Protocol,Start Universe,End Universe\nx,sACN,5,8", "sacn:5-8"},
        {"Name,Protocol,Universe from,to\nx,sACN,5,8", "sacn:5-8"},
        {"Name,Protocol,Start Universe,Universes\nx,sACN,5,4", "sacn:5-8"},
        {"Name,Protokoll,Startuniversum,Anzahl Universen\nx,sACN,5,4", "sacn:5-8"},
        {"Name,Universes,No. of universes\nx,sACN 1-4,4", "sacn:1-4"},
        {"Name,Port 1,Port 2,Universe count\nx,sACN 1,sACN 5,2", "sacn:1,5"},
        {"Name,DMX out,DMX in\nx,sACN 1,sACN 9", "sacn:1 >sacn:9"},
        {"Name,Port 1,Port 1 mode,Port 2,Port 2 mode\nx,sACN 1,Input,sACN 2,Off", ">sacn:1"},
        {"Name,Ports,,,IP\n,A,B,C,\nx,sACN 1,sACN 2,-,10.0.0.21", "sacn:1-2 @10.0.0.21"},
        {"Name,Port 1,,Port 2,\n,Protocol,Universe,Protocol,Universe\nx,sACN,1,Art-Net,2",
         "sacn:1,artnet:2"},
        {",Receive,Send\nName,Universes,Universes\nx,sACN 1,sACN 2", "sacn:1 >sacn:2"},
        {"Name,Net,Sub-Net,Universe\nx,0,1,20", "artnet:20"},
        {"Name,Net,Sub-Net,Universe\nx,0,0,20", "!does not fit"},
        {"Name,Net,Sub-Net,Universe\nw,0,1,1\nx,0,,2", "!0 or the same as above"},
        {"Name,IP,Subnet,Art-Net\nx,2.0.0.1,8,1", "!netmask or Art-Net's sub-net"},
        {"Name,Protocol,Start Universe,Ports\nx,sACN,5,4", "!has no end"},
        {"Name,Protocol,First Universe,Last Universe\nx,sACN,5,4", "!does not end a range"},
        {"Name,Protocol,Universe count\nx,sACN,4", "!no title for the universes"},
        {"Name,Protocol,Universe\nx,sACN/Art-Net,1", "!either protocol"},
        {"Name,Protocol,Universe\nx,KiNET,1", "!cell B2, Protocol"},
        {"Name,Protocol,Universe\nw,sACN,1\nx,,2", "!names no protocol"},
        {"Name,Direction,Universe\nx,Input,sACN 1", "!could be a DMX input"}};

    (void)state;
    ASSERT_CELLS("", "\n", examples);
}

static void a_device_may_have_a_row_for_each_port(void **state)
{
    static const struct sheet_example examples[] = {
        {"x,10.0.0.21,1,Out,sACN,1\nx,10.0.0.21,2,Out,sACN,2", "x sacn:1-2 @10.0.0.21"},
        {"x,10.0.0.21,A,,sACN,1\n,,B,,,2\n,,C,,,\ny,,A,,sACN,3",
         "x sacn:1-2 @10.0.0.21 | y sacn:3"},
        {"x,10.0.0.21,,,,\n,,1,,sACN,1\n,,2,In,sACN,2", "x sacn:1 >sacn:2 @10.0.0.21"},
        {"x\n,,1,,sACN,1\n,,2,Disabled,sACN,2", "x sacn:1"},
        {"x,,1,,sACN,1\ny,,1,,sACN,2\nX,,2,,sACN,3", "x sacn:1,3 | y sacn:2"},
        {"x,10.0.0.21,,,sACN,1\nx,10.0.0.21,,,sACN,2", "x sacn:1-2 @10.0.0.21"},
        {"x,10.0.0.21,,,sACN,1\n〃,〃,,,〃,2", "x sacn:1-2 @10.0.0.21"},
        {"x,10.0.0.21,1,,sACN,1\nx,10.0.0.22,2,,sACN,2", "!another address"},
        {"x,10.0.0.21,1,,sACN,1\n,10.0.0.22,2,,sACN,2", "!another address"},
        {"x,,1,,sACN,1\n,,1,,sACN,2", "!port 1 twice"},
        {"x,,,,sACN,1\nx,,,,sACN,2", "!also on line 2"},
        {"x,,,,sACN,1\n,,,,sACN,2", "!name is empty"},
        {"x,,1,,sACN,1\n# y,,1,,sACN,2\n,,2,,sACN,3", "x sacn:1"}};

    (void)state;
    assert_sheets("Node,IP,Port,Direction,Protocol,Universe\n", "\n", "", examples,
                  sizeof examples / sizeof *examples);
}

static void each_section_is_read_by_its_own_header(void **state)
{
    static const struct sheet_example examples[] = {
        {"Name,Universes,Send,IP\nTruss,sACN 1,,10.0.0.21\n\n"
         "Name,Send,Universes,IP\nWing,sACN 20,sACN 1-9,10.0.0.40",
         "Truss " ONE " | Wing sacn:1-9 >sacn:20 @10.0.0.40"},
        {"Name,sACN\na,1\nArt-Net nodes\nNode,IP,Art-Net\nb,2.0.0.1,1",
         "a sacn:1 | b artnet:1 @2.0.0.1"},
        {"Name,Universes,Send\na,sACN 1\nWho,Send,Universes\nb,sACN 2,sACN 3",
         "!no title for the names"},
        {"Name,Universes,IP\na,sACN 1\nName,IP,Notes\nb,10.0.0.1", "!no title for the universes"},
        {"Name,Universes,Send\na,sACN 1\n# Name,Send,Universes\nb,sACN 2,sACN 3", "!commented out"},
        {"Name,sACN,Send\na,1\n; Name,Send,sACN\nb,2,3", "!commented out"},
        {"Name,sACN,Send\na,1\n// Name,Send,sACN\nb,2,3", "!commented out"},
        {"Notes;Name;sACN\n; a;1\n;\"; Spare\";2", "a sacn:1"},
        {"Name,Universes,Send\na,sACN 1\n# Name,Universes,Send\nb,sACN 2", "a sacn:1 | b sacn:2"},
        {"Name,sACN\nART-NET NODES\nb,1", "!in the heading above"},
        {"Show name:,Hamlet,Universes:,12\nName:,Ann,Universes:,3\nNode,sACN\na,1", "a sacn:1"},
        {"Name,Protocol,Universe\nGateway,sACN,1\nNode,Art-Net,all",
         "Gateway sacn:1 | Node artnet:0-32767"},
        {"Name,Universe\nNode,sACN universe 1\nNode 2,sACN 2", "Node sacn:1 | Node 2 sacn:2"},
        {"| Name | Universe |\n|---|---|\n| a | sACN 1 |", "a sacn:1"},
        {"Name,sACN,Name,sACN\na,1,b,2", "!mean the same"}};

    (void)state;
    ASSERT_SHEETS(examples);
}

static void a_row_that_is_no_device_is_skipped_with_a_note(void **state)
{
    static const struct sheet_example rows[] = {
        {"# Spare desk,all,all,10.0.0.0/8", "skipped '# Spare desk' as a comment"},
        {"#Spare,all", "as a comment"},
        {"// Spare,all", "as a comment"},
        {"; Spare,all", "skipped '; Spare' as a comment"},
        {";Spare,all", "as a comment"},
        {"STAGE LEFT,,", "skipped 'STAGE LEFT' as a heading"},
        {"FOH,FOH,FOH,FOH", "as a heading"},
        {"Truss 2,Truss 2,Truss 2", "as a heading"},
        {"Total,sACN 12", "as a total"},
        {"Switch,-,-,10.0.0.2", "'Switch' gets no key, since it has no universes"},
        {"Old,all,,10.0.0.3,removed", "'Old' gets no key, since it is not in use"}};
    static const struct sheet_example unclear[] = {{"#1 Electric,all", "!a name or a comment"},
                                                   {"#REF!,all", "!broken formula"},
                                                   {"Forgotten,,,10.0.0.2", "!cell B2, Universes"}};
    static const char header[] = "Name,Universes,Send,IP,Status\n", last[] = "\nx,sACN 1\n";

    (void)state;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_sheets(header, last, "", &(struct sheet_example){rows[i].text, "x sacn:1"}, 1);
        assert_non_null(strstr(sheet_notes(), rows[i].outcome));
    }
    ASSERT_CELLS(header, last, unclear);
}

static void a_fixture_schedule_gives_the_universes_of_its_patch(void **state)
{
    static const struct sheet_example examples[] = {
        {"Position\tUnit #\tInstrument Type\tPurpose\tChannel\tsACN Address\n"
         "LX1\t1\tMover\tWash\t101\t2/101",
         "LX1 sacn:2"},
        {"Device Type\tName\tProtocol\tUniverse/Address\nLight\tWall\tsACN\t1/401-3/24",
         "Wall sacn:1-3"},
        {"Name\tProtocol\tPatch\nMover\tsACN\t2.101", "Mover sacn:2"},
        {"Name\tProtocol\tPatch\nMover\tsACN\t2/101-124", "Mover sacn:2"},
        {"Name\tUniverse/Address\tsACN Universe\nMover\t2/101\t12", "Mover sacn:12"},
        {"Name\tProtocol\tPatch\nMover\tsACN\t613", "!universe with a DMX address"},
        {"Name\tProtocol\tAddress\nMover\tsACN\t101", "!no title for the universes"}};

    (void)state;
    ASSERT_SHEETS(examples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_and_an_address_go_by_many_titles),
        cmocka_unit_test(other_columns_give_no_rights),
        cmocka_unit_test(universes_may_take_several_columns),
        cmocka_unit_test(a_device_may_have_a_row_for_each_port),
        cmocka_unit_test(each_section_is_read_by_its_own_header),
        cmocka_unit_test(a_row_that_is_no_device_is_skipped_with_a_note),
        cmocka_unit_test(a_fixture_schedule_gives_the_universes_of_its_patch)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
