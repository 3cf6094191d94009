throng_module(bots SOURCES bots.c random_bot.c LINKS throng_client throng_game throng_web_client)
