/* Puts the functions that a frame of levels runs through side by side, so that frame_path.c can
 * fetch them in one sweep. A name that is missing here, or that the compiler has inlined, costs only
 * a cache miss. Callgrind lists them: they are those that run once for each packet. */
SECTIONS {
    .text.frame_path : {
        frame_path_start = .;

        /* From the inside to the links. */
        *(.text.dispatch .text.frame_path_fetch .text.clock_now_ns .text.clock_wall_ns)
        *capture.c.o(.text.on_readable .text.hand_over)
        *(.text.offload_finish_checksum .text.dxs_checksum_* .text.on_frames)
        *(.text.datapath_from_inside .text.dxs_switch_from_inside .text.dxs_loop_note_received)
        *(.text.dxs_subscribers_of .text.dxs_relay_from_inside .text.dxs_count_levels_sent)
        *(.text.dxs_igmp_note_sync .text.pacing_send .text.backlog_count .text.dmxseal_member_send)
        *(.text.dxs_link_if_up .text.dxs_trailer_due_with_levels .text.dxs_data_begin)
        *(.text.dxs_record_begin .text.dxs_data_end .text.dmxseal_crypto_seal .text.seal_text)
        *(.text.datapath_reserve .text.datapath_transmit .text.udp_reserve .text.udp_commit)
        *(.text.udp_flush .text.net_address_* .text.net_close)

        /* Both ways. */
        *(.text.start_work .text.*_prefetch .text.dxs_subscribers_expect)
        *(.text.dxs_classify .text.dxs_ethernet_layers* .text.dxs_layers_* .text.read_lighting*)
        *(.text.dxs_sacn_kind_of .text.dmxseal_levels_parse .text.dmxseal_ip_* .text.hash_frame*)
        *(.text.dxs_stations_learn .text.dxs_cids_learn .text.dxs_cids_note .text.dxs_policy_*)
        *(.text.judge_head .text.dxs_sync_note_trusted .text.dmxseal_universes_contain)
        *(.text.dxs_flow_note .text.count_levels .text.dxs_traffic_expect)
        *(.text.key_stream .text.authenticate .text.xor_into .text.wipe_stack .text.dmxseal_wipe)

        /* From the links to the inside. */
        *udp_receive.c.o(.text.on_readable .text.udp_receive .text.udp_next .text.udp_holds)
        *outside.c.o(.text.on_readable)
        *(.text.net_read_control* .text.on_datagram .text.invitations_take .text.core_receive)
        *(.text.datapath_from_outside .text.dmxseal_keyring_receive .text.dxs_is_seek)
        *(.text.dmxseal_member_receive .text.dxs_data_receive .text.dxs_data_open)
        *(.text.dxs_session_named .text.dmxseal_crypto_open .text.open_text)
        *reorder.c.o(.text.receive .text.take .text.release)
        *(.text.dxs_data_take .text.dxs_session_advance .text.dxs_liveness_heard)
        *(.text.dxs_freshness_age .text.dxs_receipt_count)
        *receive.c.o(.text.deliver)
        *(.text.datapath_from_link .text.dxs_switch_from_link .text.dxs_chooser_admits)
        *(.text.dxs_chooser_only_relays .text.dxs_loop_was_received .text.dxs_loop_note_sent)
        *(.text.dxs_usefulness_note_levels .text.dxs_rates_note_far_poll)
        *ethernet.c.o(.text.put .text.flush)
        *(.text.ordered_output_put .text.ordered_output_flush .text.injector_send)

        /* After the send. */
        *(.text.datapath_flush .text.dxs_switch_count_traffic .text.dxs_traffic_note)
        *(.text.dxs_sources_note .text.service_run .text.end_turn .text.datapath_end_turn)
        *(.text.dxs_switch_state_of .text.loop_ran_one_callback .text.dmxseal_member_backlog)
        *(.text.core_deadline .text.dmxseal_member_deadline .text.dxs_switch_deadline .text.inside_deadline)
        *(.text.dxs_failover_deadline .text.dxs_relay_deadline .text.datapath_follow_groups)
        *(.text.priority_share_processor)

        /* The constants of the cipher. */
        *avx512.c.o(.rodata.cst*) *avx2.c.o(.rodata.cst*) *neon.c.o(.rodata.cst*)

        frame_path_end = .;
    }
} INSERT BEFORE .text;
