throng_module(director
    SOURCES changes.c closing.c custody.c director.c founding.c members.c releases.c restraints.c
            territories.c
    LINKS throng_game throng_post)
