throng_module(mirror
    SOURCES allowance.c areas.c bands.c codes.c contracts.c crowd.c crowd_codes.c crowd_view.c
            detail.c following.c inputs.c interest.c layers.c mirror.c moving.c nearby.c notices.c
            passes.c pieces.c player.c points.c prediction.c release.c replies.c rosters.c scan.c
            scene.c sent.c snapshot.c view.c
    LINKS throng_game throng_follower)
