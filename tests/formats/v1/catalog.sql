SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.catalog_attempts (
    number bigint NOT NULL,
    player bigint NOT NULL,
    previous bigint NOT NULL,
    puzzle bigint NOT NULL,
    twin bigint NOT NULL,
    cap bigint NOT NULL,
    wanted_level bigint NOT NULL,
    exhausted bigint NOT NULL,
    puzzle_rating double precision NOT NULL,
    rating_before double precision NOT NULL,
    started_ms bigint NOT NULL,
    hints text,
    ended_ms bigint,
    outcome bigint DEFAULT 0 NOT NULL,
    moves text,
    score double precision,
    rating double precision,
    deviation double precision,
    level bigint
);
CREATE SEQUENCE public.catalog_attempts_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.catalog_attempts_number_seq OWNED BY public.catalog_attempts.number;
CREATE TABLE public.catalog_campaigns (
    number bigint NOT NULL,
    place text NOT NULL,
    system text NOT NULL,
    workers bigint NOT NULL,
    started_ms bigint NOT NULL,
    ended_ms bigint
);
CREATE SEQUENCE public.catalog_campaigns_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.catalog_campaigns_number_seq OWNED BY public.catalog_campaigns.number;
CREATE TABLE public.catalog_finds (
    task bigint NOT NULL,
    level bigint NOT NULL,
    added bigint NOT NULL
);
CREATE TABLE public.catalog_kinds (
    kind text NOT NULL,
    aim double precision NOT NULL,
    rule bigint NOT NULL,
    cap bigint NOT NULL,
    reserve bigint NOT NULL,
    scale bytea NOT NULL
);
CREATE TABLE public.catalog_levellings (
    player bigint NOT NULL,
    from_level bigint NOT NULL,
    to_level bigint NOT NULL,
    at_ms bigint NOT NULL,
    took_ms bigint NOT NULL,
    attempts bigint NOT NULL
);
CREATE TABLE public.catalog_levels (
    kind text NOT NULL,
    level bigint NOT NULL,
    stocked bigint NOT NULL,
    dealt bigint DEFAULT 0 NOT NULL,
    served bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.catalog_players (
    number bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    rating double precision,
    deviation double precision,
    volatility double precision,
    form double precision,
    level bigint,
    levelled_ms bigint,
    attempts_at_level bigint,
    attempts bigint,
    solved bigint,
    last_attempt bigint,
    open_attempt bigint,
    taste bytea
);
CREATE SEQUENCE public.catalog_players_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.catalog_players_number_seq OWNED BY public.catalog_players.number;
CREATE TABLE public.catalog_puzzles (
    number bigint NOT NULL,
    kind text NOT NULL,
    id text NOT NULL,
    board text NOT NULL,
    solution text NOT NULL,
    caps text,
    name text,
    twin bigint NOT NULL,
    difficulty double precision NOT NULL,
    alternatives double precision NOT NULL,
    is_unique bigint NOT NULL,
    level bigint NOT NULL,
    pieces bigint NOT NULL,
    pieces_used bigint NOT NULL,
    skill_moves bigint NOT NULL,
    busiest bigint NOT NULL,
    directions bigint NOT NULL,
    rating_offset double precision DEFAULT 0 NOT NULL,
    deviation double precision NOT NULL,
    served bigint DEFAULT 0 NOT NULL,
    ended bigint DEFAULT 0 NOT NULL,
    solved bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.catalog_puzzles_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.catalog_puzzles_number_seq OWNED BY public.catalog_puzzles.number;
CREATE TABLE public.catalog_tasks (
    number bigint NOT NULL,
    campaign bigint NOT NULL,
    kind text NOT NULL,
    recipe text NOT NULL,
    level bigint NOT NULL,
    work text NOT NULL,
    state bigint DEFAULT 0 NOT NULL,
    job text,
    failures bigint DEFAULT 0 NOT NULL,
    overdue bigint DEFAULT 0 NOT NULL,
    submitted_ms bigint,
    started_ms bigint,
    ended_ms bigint,
    cpu_s double precision,
    explored bigint,
    found bigint
);
CREATE SEQUENCE public.catalog_tasks_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.catalog_tasks_number_seq OWNED BY public.catalog_tasks.number;
CREATE TABLE public.catalog_use (
    kind text NOT NULL,
    minute bigint NOT NULL,
    served bigint NOT NULL
);
CREATE TABLE public.throng_versions (
    component text NOT NULL,
    version bigint NOT NULL
);
ALTER TABLE ONLY public.catalog_attempts ALTER COLUMN number SET DEFAULT nextval('public.catalog_attempts_number_seq'::regclass);
ALTER TABLE ONLY public.catalog_campaigns ALTER COLUMN number SET DEFAULT nextval('public.catalog_campaigns_number_seq'::regclass);
ALTER TABLE ONLY public.catalog_players ALTER COLUMN number SET DEFAULT nextval('public.catalog_players_number_seq'::regclass);
ALTER TABLE ONLY public.catalog_puzzles ALTER COLUMN number SET DEFAULT nextval('public.catalog_puzzles_number_seq'::regclass);
ALTER TABLE ONLY public.catalog_tasks ALTER COLUMN number SET DEFAULT nextval('public.catalog_tasks_number_seq'::regclass);
INSERT INTO public.catalog_attempts VALUES (1, 1, 0, 1, 290279129280221884, 0, 4, 0, 1200, 1500, 1798557625484, NULL, 1798557625688, 1, 'e5-e2 e2-d2 d2-d3 d3-c3', 1, 1572.4857942129968, 285.8810786337368, 5);
INSERT INTO public.catalog_attempts VALUES (2, 1, 1, 2, 219256881592439528, 0, 4, 1, 1151.8792506356754, 1572.4857942129968, 1798557625803, '{"...A./.B..C/...../X..DE/.....":1}', NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.catalog_kinds VALUES ('fling', 0.6, 0, 0, 500, '\x00000000007097400000000000004e4000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000088c34000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000206c400000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000088834000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000005940000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000079400000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000794000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000206c40');
INSERT INTO public.catalog_kinds VALUES ('lunar', 0.6, 0, 0, 500, '\xb47a0a210c4d97404646da55d47d4e403ea6c27aef79f13f6d457e2ca35eb63f6d457e2ca35ee63f00000000000000001b0e0e92772ac93fbd0f1346940bc340551459ceaafe3b4024fa62acf61a3f409d8b72f34be803409d8b72f34be83340000000000000000010dde07155651640551459ceaafe3b409124af2e38bb6b40551459ceaafe0bc0d9b080c1aaead1bfd9b080c1aaea01c00000000000000000f5c6b0190028e4bf24fa62acf61a3f40551459ceaafe0bc0ac38182ae56883409d8b72f34be8d3bf9d8b72f34be803c0000000000000000010dde0715565e6bf9d8b72f34be80340d9b080c1aaead1bf9d8b72f34be8d3bf6376c97568fe584025f04a7f427bc9bf0000000000000000294e34cfaaaaacbf9d8b72f34be83340d9b080c1aaea01c09d8b72f34be803c025f04a7f427bc9bf222072e784e678400000000000000000294e34cfaaaadcbf00000000000000000000000000000000000000000000000000000000000000000000000000000000126bf12900007940000000000000000010dde07155651640f5c6b0190028e4bf10dde0715565e6bf294e34cfaaaaacbf294e34cfaaaadcbf000000000000000019752a2ff81b6c40');
INSERT INTO public.catalog_levellings VALUES (1, 1, 5, 1798557625688, 204, 1);
INSERT INTO public.catalog_levels VALUES ('lunar', 4, 1, 1, 1);
INSERT INTO public.catalog_levels VALUES ('lunar', 3, 2, 1, 1);
INSERT INTO public.catalog_players VALUES (1, 'ada', 'lunar', 1572.4857942129968, 285.8810786337368, 0.05999903453084911, 4.882329537586467, 5, 1798557625688, 0, 2, 1, 2, 2, '\x5c8f023f3e0a573e5c8f023f9a99993e3e0a573e00000101');
INSERT INTO public.catalog_puzzles VALUES (1, 'lunar', 'lunar-5-2A2-3B1-1C3-X3D', '....A/..B../.C.../...D./....X', 'e5-e2 e2-d2 d2-d3 d3-c3', NULL, 'Card one', 290279129280221884, 5, 1, 1, 4, 5, 1, 1, 4, 7, -8.982140723824841, 98.67949344466194, 1, 1, 1);
INSERT INTO public.catalog_puzzles VALUES (2, 'lunar', 'lunar-5-AB2X-5-C2D1-1E3', '...A./.B..C/...../X..DE/.....', 'a4-c4 e2-c2 c4-c3', NULL, NULL, 219256881592439528, 4.5, 2, 0, 3, 6, 2, 0, 2, 13, 0, 100, 1, 0, 0);
INSERT INTO public.catalog_puzzles VALUES (3, 'lunar', 'lunar-3A1-1B3-X3C-1D3-3E1', '..A../B...C/...../.D.E./..X..', 'd4-c4 c4-c2 c5-c3', NULL, NULL, 222123005017494643, 4, 4, 0, 3, 6, 2, 1, 2, 5, 0, 100, 0, 0, 0);
INSERT INTO public.catalog_use VALUES ('lunar', 29975960, 2);
INSERT INTO public.throng_versions VALUES ('catalog', 1);
SELECT pg_catalog.setval('public.catalog_attempts_number_seq', 1, false);
SELECT pg_catalog.setval('public.catalog_campaigns_number_seq', 1, false);
SELECT pg_catalog.setval('public.catalog_players_number_seq', 1, true);
SELECT pg_catalog.setval('public.catalog_puzzles_number_seq', 3, true);
SELECT pg_catalog.setval('public.catalog_tasks_number_seq', 1, false);
ALTER TABLE ONLY public.catalog_attempts
    ADD CONSTRAINT catalog_attempts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.catalog_attempts
    ADD CONSTRAINT catalog_attempts_player_twin_key UNIQUE (player, twin);
ALTER TABLE ONLY public.catalog_campaigns
    ADD CONSTRAINT catalog_campaigns_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.catalog_finds
    ADD CONSTRAINT catalog_finds_pkey PRIMARY KEY (task, level);
ALTER TABLE ONLY public.catalog_kinds
    ADD CONSTRAINT catalog_kinds_pkey PRIMARY KEY (kind);
ALTER TABLE ONLY public.catalog_levels
    ADD CONSTRAINT catalog_levels_pkey PRIMARY KEY (kind, level);
ALTER TABLE ONLY public.catalog_players
    ADD CONSTRAINT catalog_players_name_kind_key UNIQUE (name, kind);
ALTER TABLE ONLY public.catalog_players
    ADD CONSTRAINT catalog_players_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.catalog_puzzles
    ADD CONSTRAINT catalog_puzzles_id_key UNIQUE (id);
ALTER TABLE ONLY public.catalog_puzzles
    ADD CONSTRAINT catalog_puzzles_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.catalog_tasks
    ADD CONSTRAINT catalog_tasks_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.catalog_use
    ADD CONSTRAINT catalog_use_pkey PRIMARY KEY (kind, minute);
ALTER TABLE ONLY public.throng_versions
    ADD CONSTRAINT throng_versions_pkey PRIMARY KEY (component);
CREATE INDEX catalog_puzzles_by_level ON public.catalog_puzzles USING btree (kind, level, number);
CREATE INDEX catalog_tasks_by_campaign ON public.catalog_tasks USING btree (campaign);
