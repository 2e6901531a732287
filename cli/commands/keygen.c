/* dmxseal keygen: makes a show key. */
#include <getopt.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/passphrase.h"
#include "gateway/keyfile.h"
#include "gateway/lists.h"

static const char help[] =
    "Usage: dmxseal keygen FILE\n"
    "       dmxseal keygen --passphrase --show NAME FILE\n\n"
    "Makes a show key. Whoever holds it controls the whole show. Only you can read FILE,\n"
    "and an existing file is never overwritten.\n\n"
    "  --passphrase  Derive the key from a phrase of 16 characters or more, typed unseen or\n"
    "                given on standard input. Anyone on the network can test guesses at it\n"
    "                offline, so use six random words.\n"
    "  --show NAME   The show's name. The same name and phrase give the same key anywhere.\n\n"
    "Examples:\n"
    "  dmxseal keygen show.key\n"
    "  dmxseal keygen --passphrase --show \"Hamlet, autumn tour\" show.key\n";

static void make_random_key(dmxseal_key *key)
{
    uint8_t random[32];

    randombytes_buf(random, sizeof random);
    dmxseal_key_create(key, random);
    dmxseal_wipe(random, sizeof random);
}

/* `show_name` is NULL for a random key. */
static int generate(const char *path, const char *show_name)
{
    struct problem problem;
    struct stat status;
    dmxseal_key key;
    uint8_t id[DMXSEAL_ID_SIZE];
    char text[ID_TEXT_MAX];

    if (lstat(path, &status) == 0) /* Before anyone types a phrase in vain. */
        return command_fail("%s already exists, and a key is never overwritten", path);
    if (!show_name)
        make_random_key(&key);
    else if (!passphrase_make_key(&key, show_name, &problem))
        return command_fail("%s", problem.text);

    const bool created = keyfile_create(path, &key, &problem);
    dmxseal_key_show_id(&key, id);
    dmxseal_wipe(&key, sizeof key);
    if (!created)
        return command_fail("%s", problem.text);
    printf("Made a show key with show id %s.\n%s\n", id_format(id, text),
           show_name ? "Every machine must show this same id."
                     : "Keep it secret, and keep a copy somewhere safe.");
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    enum { PASSPHRASE = 1, SHOW };
    static const struct option options[] = {{"passphrase", no_argument, NULL, PASSPHRASE},
                                            {"show", required_argument, NULL, SHOW},
                                            {0}};
    const char *show_name = NULL;
    bool passphrase = false;

    for (int code; (code = getopt_long(argc, argv, ":", options, NULL)) != -1;) {
        if (code == PASSPHRASE)
            passphrase = true;
        else if (code == SHOW)
            show_name = optarg;
        else if (optopt == PASSPHRASE) /* The usual message would repeat the phrase. */
            return command_misused(argv[0], "--passphrase takes no value; it asks for the phrase");
        else
            return command_bad_option(code, argv);
    }
    if (passphrase != (show_name != NULL))
        return command_misused(argv[0], "--passphrase and --show NAME go together");
    if (argc - optind != 1)
        return command_misused(argv[0], "name one FILE to write the key to");
    return generate(argv[optind], show_name);
}

const struct command command_keygen = {"keygen", "Make a show key", help, run};
