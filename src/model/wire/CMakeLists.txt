# Between mirror and client.
throng_module(wire SOURCES crowd_code.c motion.c patch.c stream.c LINKS throng_core)

# Between servers, through the log.
throng_module(log_wire
    SOURCES fault.c frame.c layout.c layout_bytes.c message.c status.c world_clock.c
    LINKS throng_wire)
