throng_module(mirror
    SOURCES budget.c codes.c contracts.c prediction.c following.c interest.c layers.c mirror.c notices.c pieces.c player.c
            replies.c scan.c scene.c snapshot.c view.c
    LINKS throng_game throng_follower)
