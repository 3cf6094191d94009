throng_module(quest_sim
    SOURCES behaviour.c claims.c experiment.c herd.c player.c run.c study.c
    LINKS throng_quest)
throng_embed(throng_quest_sim quest_one_hub ${PROJECT_SOURCE_DIR}/examples/quests/one-hub.yaml)
throng_embed(throng_quest_sim quest_three_hubs ${PROJECT_SOURCE_DIR}/examples/quests/three-hubs.yaml)
