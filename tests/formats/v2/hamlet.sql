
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

CREATE TABLE public.world_faults (
    number bigint NOT NULL,
    world text NOT NULL,
    id text NOT NULL,
    origin text NOT NULL,
    at bigint NOT NULL,
    shard bigint NOT NULL,
    build bigint NOT NULL,
    kind bigint NOT NULL,
    entity bigint NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    type text DEFAULT ''::text NOT NULL,
    fields text,
    report text,
    state bigint DEFAULT 0 NOT NULL,
    verdict bigint DEFAULT 0 NOT NULL,
    sender bigint DEFAULT 0 NOT NULL,
    returned bigint DEFAULT 0 NOT NULL,
    delivery text,
    payload bytea,
    checksum bytea
);

CREATE SEQUENCE public.world_faults_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.world_faults_number_seq OWNED BY public.world_faults.number;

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

CREATE TABLE public.world_save_parts (
    world text NOT NULL,
    shard bigint NOT NULL,
    chain bigint NOT NULL,
    first_row bigint NOT NULL,
    last_row bigint NOT NULL,
    frame bigint NOT NULL,
    serial bigint NOT NULL
);

CREATE TABLE public.world_save_rows (
    world text NOT NULL,
    chain bigint NOT NULL,
    number bigint NOT NULL,
    bytes bytea NOT NULL
);

CREATE TABLE public.worlds (
    name text NOT NULL,
    run bigint DEFAULT 0 NOT NULL,
    saves bigint DEFAULT 0 NOT NULL,
    id_block bigint DEFAULT 0 NOT NULL,
    issued bigint DEFAULT 0 NOT NULL,
    tick bigint DEFAULT 0 NOT NULL,
    tick_us bigint NOT NULL,
    schema bytea NOT NULL,
    identity bigint DEFAULT 0 NOT NULL,
    keys bytea,
    folder text,
    commits bigint DEFAULT 0 NOT NULL,
    checksum bytea,
    term bigint DEFAULT 0 NOT NULL,
    parts bigint DEFAULT 0 NOT NULL,
    chains bigint DEFAULT 0 NOT NULL
);

ALTER TABLE ONLY public.world_deliveries ALTER COLUMN number SET DEFAULT nextval('public.world_deliveries_number_seq'::regclass);

ALTER TABLE ONLY public.world_faults ALTER COLUMN number SET DEFAULT nextval('public.world_faults_number_seq'::regclass);

ALTER TABLE ONLY public.world_requests ALTER COLUMN number SET DEFAULT nextval('public.world_requests_number_seq'::regclass);

INSERT INTO public.throng_versions VALUES ('world', 2);

INSERT INTO public.world_avatars VALUES ('hamlet', 'bob', 1800000004210000, '\x0200000077f308d5170000000200000030000000005000070000c84207000048421777f308d5051715021101050205fd821817626f6200116405010502040704000302000000c4fcc89aa0e889c8f60106ed0b000604320282808080800600060004626f62002902070000c84207000048421777f308d50517290105fd82180b77f308d5051705010561060000204000', '\x9dc6fd58917568b51f3a38f715cf5db2e916ddba3ef042557f0e69e1274a3991');

INSERT INTO public.world_bans VALUES ('hamlet', 'cat', 9223372036854775807, 'cheating');

INSERT INTO public.world_deliveries VALUES (2, 'hamlet', 'event gift-1', 'digest', 'bob', 0, 0, '\x060419', NULL, NULL, '\xb49819ddfba8ad58b573311faf469b02f685c1c12411bf5c9b5b6ffe70ed5b62', 0, 0);
INSERT INTO public.world_deliveries VALUES (3, 'hamlet', 'event gift-2', 'digest', 'eve', 0, 0, '\x060407', NULL, NULL, '\xb89efa07d1af83a15b564a8f03faa85d7d612a82bc0f33441c3c02d48ea67640', 0, 0);
INSERT INTO public.world_deliveries VALUES (1, 'hamlet', 'event gift-0', 'digest', 'ann', 0, 0, NULL, 1, 4560000, NULL, 0, 0);

INSERT INTO public.world_requests VALUES (1, 'hamlet', '26012e3a372a3343-2', 'shop', 'ann', 102358381430, '\x060404', 0, 0, '\x92b40dfcd0d73d9eef7827547e0e5efab4b9e6aa8197ea954f536e63ad7ec4fd');

INSERT INTO public.world_save_parts VALUES ('hamlet', 1, 1, 1, 1, 4, 0);
INSERT INTO public.world_save_parts VALUES ('hamlet', 2, 2, 1, 1, 4, 0);
INSERT INTO public.world_save_parts VALUES ('hamlet', 3, 3, 1, 1, 3, 0);
INSERT INTO public.world_save_parts VALUES ('hamlet', 0, 5, 1, 0, 0, 0);

INSERT INTO public.world_save_rows VALUES ('hamlet', 1, 1, '\x28b52ffd2474ed0200a404014b074c010407e3b9a5fbbe9cc7a18f010876f308d51700000007e1c5dfd5a9d48e8fe60108788c86df8dadfdc7d0fb0108750902080100f5e6a3a8fd0220034c010303f60003f8050006005d6db132c3cbfdb8a1414e3f623e0170096d4e');
INSERT INTO public.world_save_rows VALUES ('hamlet', 2, 1, '\x28b52ffd24bd350500e408f4e6a3a8fd022501070000be420700004642410105fe811010010100f0c0e9e1ef8fbcaa9501057705060401f65c00070080c84a4209020f76f308d5051715011181200517616e6e00116e05010502040705000103b9140000c4fcc89aa0e889c8f60106ed0b00060432028180808080060004f500060004616e6e002702172dfe81100b050105610600002040000800aea1640c6686dd722602866fefaa0158b04f507a14f840cd');
INSERT INTO public.world_save_rows VALUES ('hamlet', 3, 1, '\x28b52ffd640800dd0600d2cb2d32504fd3010373103005c1af6c77d0c81356ac583c1faae14daf4cf60f2f0fbfaa6166a25680e46157f5302ba635b9653729536798fe48b1b23e8dc122288c7cb15e6c8058a4909c88a85c355a8500d9f0b70cf95b0b5cfe4b9c8381508e15ac22039b251d02fb6959e739cf34ab09521feca7659d778baae0a307cf021fe79c736217603c004ad4968dc24403637b19f9a38f461f1b2e2b57d02daa1ad007f2240129c1d512730e26a2f5910e7f4b8fbfffb09f9675990c00ae4c5493416a0656db18c1461384f9f03c67d3b413e3b59a915d3898dae20471610120');

INSERT INTO public.worlds VALUES ('hamlet', 7531708749242412067, 4, 517, 1, 118, 40000, '\x0668616d6c65740700046865726f14000025000608706f736974696f6e0b0000030000000000000050400006666163696e670a00160100000000000000904000046e616d650f0017040c0004676f6c6403021b01000005776172657312011c070301046974656d140000020002046d6f6f641500000100030463616c6d0563726f737304676c616405636f756e740600010100000673656372657408032302000000046c616d7014000017000208706f736974696f6e0b00000300000000000000504000036c69740000160100000005706f7563681400001e000206707269636573130016050202036b65790f00000103000576616c756509000101000000000000408f4000047365616c10001b03050000056775696c641400001600000105737465657214000003000104707573680c000003000000000000408f400001056f7264657214000018000904766572620100000100000477686f6d0e0001020000046d6f6f641500030100030463616c6d0563726f737304676c61640574776973740d00040400000000000000b0400005737065656409000801000000000000408f400005776f726473120009050201046974656d0f0000020500047365616c10000e03050006707269636573130011050202036b65790100000100000576616c756507000101000003726f77110016020201046974656d00000001000002046e6f7465140000010001066e756d626572030000010000', 1130938253667512805, '\x0000000000000000000000000000000000000000000000000000000000000000', 'hamlet', 4, '\x6d805712de7e7c0912d2404b19a864f2d6861689a5e293cfbf046f72dfbbd4bf', 0, 4, 5);

SELECT pg_catalog.setval('public.world_deliveries_number_seq', 3, true);

SELECT pg_catalog.setval('public.world_faults_number_seq', 1, false);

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

ALTER TABLE ONLY public.world_faults
    ADD CONSTRAINT world_faults_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.world_faults
    ADD CONSTRAINT world_faults_world_id_key UNIQUE (world, id);

ALTER TABLE ONLY public.world_requests
    ADD CONSTRAINT world_requests_id_key UNIQUE (id);

ALTER TABLE ONLY public.world_requests
    ADD CONSTRAINT world_requests_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.world_save_parts
    ADD CONSTRAINT world_save_parts_pkey PRIMARY KEY (world, shard);

ALTER TABLE ONLY public.world_save_rows
    ADD CONSTRAINT world_save_rows_pkey PRIMARY KEY (world, chain, number);

ALTER TABLE ONLY public.worlds
    ADD CONSTRAINT worlds_pkey PRIMARY KEY (name);

CREATE INDEX world_avatar_members_account ON public.world_avatar_members USING btree (world, account);

CREATE INDEX world_deliveries_done ON public.world_deliveries USING btree (world, done_at);

CREATE INDEX world_deliveries_issued ON public.world_deliveries USING btree (world, sequence);

CREATE INDEX world_deliveries_waiting ON public.world_deliveries USING btree (world, account, number) WHERE (sequence IS NULL);

CREATE INDEX world_faults_delivery ON public.world_faults USING btree (world, delivery);

CREATE INDEX world_faults_open ON public.world_faults USING btree (world, state, verdict);

CREATE INDEX world_requests_due ON public.world_requests USING btree (world, due_at, number);

