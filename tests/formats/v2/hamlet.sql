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
CREATE TABLE public.throng_versions (
    component text NOT NULL,
    version bigint NOT NULL
);
CREATE TABLE public.world_avatar_members (
    world text NOT NULL,
    entity bigint NOT NULL,
    account text NOT NULL
);
CREATE TABLE public.world_avatars (
    world text NOT NULL,
    account text NOT NULL,
    left_at bigint NOT NULL,
    family bytea NOT NULL,
    checksum bytea
);
CREATE TABLE public.world_bans (
    world text NOT NULL,
    account text NOT NULL,
    until bigint NOT NULL,
    reason text NOT NULL
);
CREATE TABLE public.world_deliveries (
    number bigint NOT NULL,
    world text NOT NULL,
    key text NOT NULL,
    digest text NOT NULL,
    account text NOT NULL,
    entity bigint NOT NULL,
    returned bigint NOT NULL,
    payload bytea,
    sequence bigint,
    done_at bigint,
    checksum bytea,
    for_member bigint DEFAULT 0 NOT NULL,
    missed bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.world_deliveries_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.world_deliveries_number_seq OWNED BY public.world_deliveries.number;
CREATE TABLE public.world_requests (
    number bigint NOT NULL,
    world text NOT NULL,
    id text NOT NULL,
    service text NOT NULL,
    account text NOT NULL,
    entity bigint NOT NULL,
    payload bytea NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    due_at bigint NOT NULL,
    checksum bytea
);
CREATE SEQUENCE public.world_requests_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.world_requests_number_seq OWNED BY public.world_requests.number;
CREATE TABLE public.world_saves (
    world text NOT NULL,
    saved_at bigint NOT NULL,
    messages bytea NOT NULL
);
CREATE TABLE public.worlds (
    name text NOT NULL,
    run bigint DEFAULT 0 NOT NULL,
    saves bigint DEFAULT 0 NOT NULL,
    progress bigint DEFAULT 0 NOT NULL,
    id_block bigint DEFAULT 0 NOT NULL,
    stored bigint DEFAULT 0 NOT NULL,
    issued bigint DEFAULT 0 NOT NULL,
    tick bigint DEFAULT 0 NOT NULL,
    tick_us bigint NOT NULL,
    schema bytea NOT NULL,
    identity bigint DEFAULT 0 NOT NULL,
    keys bytea,
    folder text,
    commits bigint DEFAULT 0 NOT NULL,
    checksum bytea,
    term bigint DEFAULT 0 NOT NULL
);
ALTER TABLE ONLY public.world_deliveries ALTER COLUMN number SET DEFAULT nextval('public.world_deliveries_number_seq'::regclass);
ALTER TABLE ONLY public.world_requests ALTER COLUMN number SET DEFAULT nextval('public.world_requests_number_seq'::regclass);
INSERT INTO public.throng_versions VALUES ('world', 2);
INSERT INTO public.world_avatar_members VALUES ('hamlet', 85188440140, 'bob');
INSERT INTO public.world_avatar_members VALUES ('hamlet', 206158430210, 'bob');
INSERT INTO public.world_avatars VALUES ('hamlet', 'bob', 1800000000000000, '\x020000004c70a0d5130000000200000030000000005300070000c8420700004842174c70a0d505131702a1d9081101050205fd821817626f6200116405010502040704000302000000c4fcc89aa0e889c8f60106ed0b000604320282808080800600060004626f62002902070000c8420700004842174c70a0d50513290105fd82180b4c70a0d5051305010561060000204000', '\x3abd89bd12ab64b3650ab5bc40deb1eac8ba0d1496932ee0a6a7161667915046');
INSERT INTO public.world_bans VALUES ('hamlet', 'cat', 9223372036854775807, 'cheating');
INSERT INTO public.world_deliveries VALUES (2, 'hamlet', 'event gift-1', 'digest', 'bob', 0, 0, '\x060419', NULL, NULL, '\xb49819ddfba8ad58b573311faf469b02f685c1c12411bf5c9b5b6ffe70ed5b62', 0, 0);
INSERT INTO public.world_deliveries VALUES (3, 'hamlet', 'event gift-2', 'digest', 'eve', 0, 0, '\x060407', NULL, NULL, '\xb89efa07d1af83a15b564a8f03faa85d7d612a82bc0f33441c3c02d48ea67640', 0, 0);
INSERT INTO public.world_deliveries VALUES (1, 'hamlet', 'event gift-0', 'digest', 'ann', 0, 0, NULL, 1, 4200000, NULL, 0, 0);
INSERT INTO public.world_requests VALUES (1, 'hamlet', '2c00c0e87d9a5087-2', 'shop', 'ann', 85188440139, '\x060404', 0, 0, '\x92b40dfcd0d73d9eef7827547e0e5efab4b9e6aa8197ea954f536e63ad7ec4fd');
INSERT INTO public.world_saves VALUES ('hamlet', 1800000000000000, '\x28b52ffd642a022d0d00e6d44e42308baa31a094b1a6b1f9def8aafabebaff3b5f65fad6bff18dbc218948f0b416f94f42db07b47c0a0ef23d3f35661394468833d01644f053c3f99bda524a29a54c2942003a003d00d7db0f80289d52a550438289d88035ba30e176ee69145e35d649664af9dc674001a840202673cdaced4c4c25f2dca356af548b366001067befd99b6cffe24fdb0602b61eb17d8fed88e0b35213fa000518a03ccc3838f8e0ff72198da0ffe83cdb762ddbbe82c3f93d2b01da3095201d41ca7b7263907be56ffc160306c16fba4298ae611886a3d831ab2b1dea43c05036a804c0443cf0b433d253106310fc380da9464fbf85b6ac5c0bab73191a53893c96b8751ddb76b0309f9596509ca3736111dbf7be450c4bd430f885a6abe7090d610c7ea1cc3729b98f05d96f5d8802db9a447e5cf6d8d8f5a3a7150da996c1458b2e20b0221ac973c5caa9e2bbc26a3c537c46b2ed4d462ce7ba71a38f8623b3259163a09d1996c37479d57773198d6b9af1be8608bb4f723246e47566ef0c9f0442665ef74754821d58adc22dc68cb8cb51897059973c4c86db58f54cf42440a63f2104154fbe5b1444f532');
INSERT INTO public.worlds VALUES ('hamlet', 3170746242441040007, 3, 138, 259, 2, 1, 114, 40000, '\x0668616d6c65740700046865726f14000025000608706f736974696f6e0b0000030000000000000050400006666163696e670a00160100000000000000904000046e616d650f0017040c0004676f6c6403021b01000005776172657312011c070301046974656d140000020002046d6f6f641500000100030463616c6d0563726f737304676c616405636f756e740600010100000673656372657408032302000000046c616d7014000017000208706f736974696f6e0b00000300000000000000504000036c69740000160100000005706f7563681400001e000206707269636573130016050202036b65790f00000103000576616c756509000101000000000000408f4000047365616c10001b03050000056775696c641400001600000105737465657214000003000104707573680c000003000000000000408f400001056f7264657214000018000904766572620100000100000477686f6d0e0001020000046d6f6f641500030100030463616c6d0563726f737304676c61640574776973740d00040400000000000000b0400005737065656409000801000000000000408f400005776f726473120009050201046974656d0f0000020500047365616c10000e03050006707269636573130011050202036b65790100000100000576616c756507000101000003726f77110016020201046974656d00000001000002046e6f7465140000010001066e756d626572030000010000', 5487784157810890515, '\x89eb0d6a8a691dae2cd15ed0369931ce0a949ecafa5c3f93f8121833646e15c3', 'hamlet', 9, '\x6d805712de7e7c0912d2404b19a864f2d6861689a5e293cfbf046f72dfbbd4bf', 0);
SELECT pg_catalog.setval('public.world_deliveries_number_seq', 3, true);
SELECT pg_catalog.setval('public.world_requests_number_seq', 1, true);
ALTER TABLE ONLY public.throng_versions
    ADD CONSTRAINT throng_versions_pkey PRIMARY KEY (component);
ALTER TABLE ONLY public.world_avatar_members
    ADD CONSTRAINT world_avatar_members_pkey PRIMARY KEY (world, entity);
ALTER TABLE ONLY public.world_avatars
    ADD CONSTRAINT world_avatars_pkey PRIMARY KEY (world, account);
ALTER TABLE ONLY public.world_bans
    ADD CONSTRAINT world_bans_pkey PRIMARY KEY (world, account);
ALTER TABLE ONLY public.world_deliveries
    ADD CONSTRAINT world_deliveries_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.world_deliveries
    ADD CONSTRAINT world_deliveries_world_key_key UNIQUE (world, key);
ALTER TABLE ONLY public.world_requests
    ADD CONSTRAINT world_requests_id_key UNIQUE (id);
ALTER TABLE ONLY public.world_requests
    ADD CONSTRAINT world_requests_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.world_saves
    ADD CONSTRAINT world_saves_pkey PRIMARY KEY (world);
ALTER TABLE ONLY public.worlds
    ADD CONSTRAINT worlds_pkey PRIMARY KEY (name);
CREATE INDEX world_avatar_members_account ON public.world_avatar_members USING btree (world, account);
CREATE INDEX world_deliveries_done ON public.world_deliveries USING btree (world, done_at);
CREATE INDEX world_deliveries_issued ON public.world_deliveries USING btree (world, sequence);
CREATE INDEX world_deliveries_waiting ON public.world_deliveries USING btree (world, account, number) WHERE (sequence IS NULL);
CREATE INDEX world_requests_due ON public.world_requests USING btree (world, due_at, number);
CREATE TABLE public.world_faults (number BIGSERIAL PRIMARY KEY, world TEXT NOT NULL, id TEXT NOT NULL, origin TEXT NOT NULL, at BIGINT NOT NULL, shard BIGINT NOT NULL, build BIGINT NOT NULL, kind BIGINT NOT NULL, entity BIGINT NOT NULL, account TEXT NOT NULL DEFAULT '', type TEXT NOT NULL DEFAULT '', fields TEXT, report TEXT, state BIGINT NOT NULL DEFAULT 0, verdict BIGINT NOT NULL DEFAULT 0, sender BIGINT NOT NULL DEFAULT 0, returned BIGINT NOT NULL DEFAULT 0, delivery TEXT, payload BYTEA, checksum BYTEA, UNIQUE (world, id));
CREATE INDEX world_faults_open ON public.world_faults (world, state, verdict);
CREATE INDEX world_faults_delivery ON public.world_faults (world, delivery);
