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
CREATE TABLE public.world_avatars (
    world text NOT NULL,
    account text NOT NULL,
    left_at bigint NOT NULL,
    family bytea NOT NULL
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
    done_at bigint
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
    due_at bigint NOT NULL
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
    schema bytea NOT NULL
);
ALTER TABLE ONLY public.world_deliveries ALTER COLUMN number SET DEFAULT nextval('public.world_deliveries_number_seq'::regclass);
ALTER TABLE ONLY public.world_requests ALTER COLUMN number SET DEFAULT nextval('public.world_requests_number_seq'::regclass);
INSERT INTO public.throng_versions VALUES ('world', 1);
INSERT INTO public.world_avatars VALUES ('hamlet', 'bob', 1800000004210000, '\x0200000077f308d5170000000200000030000000005000070000c84207000048421777f308d5051715021101050205fd821817626f6200116405010502040704000302000000c4fcc89aa0e889c8f60106ed0b000604320282808080800600060004626f62002902070000c84207000048421777f308d50517290105fd82180b77f308d5051705010561060000204000');
INSERT INTO public.world_bans VALUES ('hamlet', 'cat', 9223372036854775807, 'cheating');
INSERT INTO public.world_deliveries VALUES (2, 'hamlet', 'event gift-1', 'digest', 'bob', 0, 0, '\x060419', NULL, NULL);
INSERT INTO public.world_deliveries VALUES (3, 'hamlet', 'event gift-2', 'digest', 'eve', 0, 0, '\x060407', NULL, NULL);
INSERT INTO public.world_deliveries VALUES (1, 'hamlet', 'event gift-0', 'digest', 'ann', 0, 0, NULL, 1, 1800000004210000);
INSERT INTO public.world_requests VALUES (1, 'hamlet', '26012e3a372a3343-2', 'shop', 'ann', 102358381430, '\x060404', 0, 0);
INSERT INTO public.world_saves VALUES ('hamlet', 1800000004600000, '\x28b52ffd640f029d0c0056144b3f2005291d80ad78e1bd4b68157f00304da3aa8c3ca4e1ac1106923457749fb6a8a6b963beb469543000d2628000e055839c3008e2f2ebe6e6f6de7befbd650a3e0037003a00c7032ec6ed5bcd2b64f9907178a46ed35a20362a3119cdcca26eb74c5e24ae1bcacb8db5edd90a91c730e5842640767b76e0ffb9d8ada9fe37e83dff970230f0f613ff5ffadfa8ffb1a567a519b44356605a3bb39c1800ef06815605683f74de6f3bd76fdbe042e2f43629db93a443f48d8de33d0e5c3c78cedf7c0d305f41100457b161d67b746adb601d3825233002339f7646da34879ef3c78d58216dda18fca5a7451c8ddd1aea137167fa6d173d2bb528680613c235feb7d738267ce2c2f3779aaf9f1bf4147afe4e048da514a5acca36ee225c7e7b0a9992b903e9af1f6dea19b142852c20a0a219d91bbfc9a9e45dde349e293e17d9969651dab92b6ca47738655612b606c23d617db82e56f16e2e8bd19a361ee7105ef65d578691bd337d22218e1706da2c3a89aecbc644645cd7f3b08d41cf8422fc76b1e6e4205f430e641496f9e2e46004c5da9a78');
INSERT INTO public.worlds VALUES ('hamlet', 2738520875986465603, 3, 138, 259, 2, 1, 114, 40000, '\x0668616d6c65740700046865726f14000025000608706f736974696f6e0b0000030000000000000050400006666163696e670a00160100000000000000904000046e616d650f0017040c0004676f6c6403021b01000005776172657312011c070301046974656d140000020002046d6f6f641500000100030463616c6d0563726f737304676c616405636f756e740600010100000673656372657408032302000000046c616d7014000017000208706f736974696f6e0b00000300000000000000504000036c69740000160100000005706f7563681400001e000206707269636573130016050202036b65790f00000103000576616c756509000101000000000000408f4000047365616c10001b03050000056775696c641400001600000105737465657214000003000104707573680c000003000000000000408f400001056f7264657214000018000904766572620100000100000477686f6d0e0001020000046d6f6f641500030100030463616c6d0563726f737304676c61640574776973740d00040400000000000000b0400005737065656409000801000000000000408f400005776f726473120009050201046974656d0f0000020500047365616c10000e03050006707269636573130011050202036b65790100000100000576616c756507000101000003726f77110016020201046974656d00000001000002046e6f7465140000010001066e756d626572030000010000');
SELECT pg_catalog.setval('public.world_deliveries_number_seq', 3, true);
SELECT pg_catalog.setval('public.world_requests_number_seq', 1, true);
ALTER TABLE ONLY public.throng_versions
    ADD CONSTRAINT throng_versions_pkey PRIMARY KEY (component);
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
CREATE INDEX world_deliveries_done ON public.world_deliveries USING btree (world, done_at);
CREATE INDEX world_deliveries_issued ON public.world_deliveries USING btree (world, sequence);
CREATE INDEX world_deliveries_waiting ON public.world_deliveries USING btree (world, account, number) WHERE (sequence IS NULL);
CREATE INDEX world_requests_due ON public.world_requests USING btree (world, due_at, number);
