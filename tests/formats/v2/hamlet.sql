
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

CREATE TABLE public.world_accounts (
    world text NOT NULL,
    account text NOT NULL,
    made_at bigint NOT NULL,
    seen_at bigint NOT NULL,
    kind bigint NOT NULL,
    characters bigint NOT NULL,
    roles text DEFAULT ''::text NOT NULL,
    entitlements text DEFAULT ''::text NOT NULL
);

CREATE TABLE public.world_actions (
    world text NOT NULL,
    at bigint NOT NULL,
    key text NOT NULL,
    action text NOT NULL,
    account text,
    details text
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

CREATE TABLE public.world_characters (
    id bigint NOT NULL,
    world text NOT NULL,
    account text NOT NULL,
    number bigint NOT NULL,
    name text NOT NULL,
    folded bytea,
    indexed bytea,
    is_stale bigint DEFAULT 1 NOT NULL,
    made_at bigint NOT NULL,
    played_at bigint NOT NULL
);

CREATE SEQUENCE public.world_characters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.world_characters_id_seq OWNED BY public.world_characters.id;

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
    missed bigint DEFAULT 0 NOT NULL,
    for_character bigint DEFAULT 0 NOT NULL,
    notice bigint DEFAULT 0 NOT NULL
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

CREATE TABLE public.world_keys (
    world text NOT NULL,
    digest bytea NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    made_at bigint NOT NULL,
    revoked_at bigint
);

CREATE TABLE public.world_name_parts (
    world text NOT NULL,
    part bytea NOT NULL,
    holder bigint NOT NULL
);

CREATE TABLE public.world_removals (
    world text NOT NULL,
    account text NOT NULL,
    number bigint NOT NULL
);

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
    checksum bytea,
    for_character bigint DEFAULT 0 NOT NULL
);

CREATE SEQUENCE public.world_requests_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.world_requests_number_seq OWNED BY public.world_requests.number;

CREATE TABLE public.world_revocations (
    world text NOT NULL,
    digest text NOT NULL,
    revoked_at bigint NOT NULL,
    erased_at bigint NOT NULL
);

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

CREATE TABLE public.world_sign_ins (
    world text NOT NULL,
    subject text NOT NULL,
    account text NOT NULL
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
    generation bigint DEFAULT 0 NOT NULL,
    releases bytea,
    parts bigint DEFAULT 0 NOT NULL,
    chains bigint DEFAULT 0 NOT NULL,
    erased_until bigint DEFAULT 0 NOT NULL
);

ALTER TABLE ONLY public.world_characters ALTER COLUMN id SET DEFAULT nextval('public.world_characters_id_seq'::regclass);

ALTER TABLE ONLY public.world_deliveries ALTER COLUMN number SET DEFAULT nextval('public.world_deliveries_number_seq'::regclass);

ALTER TABLE ONLY public.world_faults ALTER COLUMN number SET DEFAULT nextval('public.world_faults_number_seq'::regclass);

ALTER TABLE ONLY public.world_requests ALTER COLUMN number SET DEFAULT nextval('public.world_requests_number_seq'::regclass);

INSERT INTO public.throng_versions VALUES ('world', 2);

INSERT INTO public.world_accounts VALUES ('hamlet', 'bob', 1800000004210000, 1800000004210000, 0, 1, '', '');
INSERT INTO public.world_accounts VALUES ('hamlet', 'ann', 1800000000170000, 1800000000170000, 0, 1, '', '');
INSERT INTO public.world_accounts VALUES ('hamlet', 'dan', 1800000000170000, 1800000000170000, 0, 1, '', '');

INSERT INTO public.world_avatars VALUES ('hamlet', 'bob', 1800000004210000, '\x0200000077f308d5170000000200000030000000005000070000c84207000048421777f308d5051715021101050205fd821817626f6200116405010502040704000302000000c4fcc89aa0e889c8f60106ed0b000604320282808080800600060004626f62002902070000c84207000048421777f308d50517290105fd82180b77f308d5051705010561060000204000', '\x9dc6fd58917568b51f3a38f715cf5db2e916ddba3ef042557f0e69e1274a3991');

INSERT INTO public.world_bans VALUES ('hamlet', 'cat', 9223372036854775807, 'cheating');

INSERT INTO public.world_characters VALUES (1, 'hamlet', 'bob', 1, 'bob', '\x626f62', '\x626f62', 0, 1800000004210000, 1800000004210000);
INSERT INTO public.world_characters VALUES (2, 'hamlet', 'ann', 1, '', '\x', NULL, 2, 1800000000170000, 1800000000170000);
INSERT INTO public.world_characters VALUES (3, 'hamlet', 'dan', 1, '', '\x', NULL, 2, 1800000000170000, 1800000000170000);

INSERT INTO public.world_deliveries VALUES (2, 'hamlet', 'event gift-1', 'digest', 'bob', 0, 0, '\x060419', NULL, NULL, '\xb49819ddfba8ad58b573311faf469b02f685c1c12411bf5c9b5b6ffe70ed5b62', 0, 0, 0, 0);
INSERT INTO public.world_deliveries VALUES (3, 'hamlet', 'event gift-2', 'digest', 'eve', 0, 0, '\x060407', NULL, NULL, '\xb89efa07d1af83a15b564a8f03faa85d7d612a82bc0f33441c3c02d48ea67640', 0, 0, 0, 0);
INSERT INTO public.world_deliveries VALUES (1, 'hamlet', 'event gift-0', 'digest', 'ann', 0, 0, NULL, 1, 4560000, NULL, 0, 0, 0, 0);

INSERT INTO public.world_name_parts VALUES ('hamlet', '\x626f62', 1);
INSERT INTO public.world_name_parts VALUES ('hamlet', '\x6f62', 1);
INSERT INTO public.world_name_parts VALUES ('hamlet', '\x62', 1);

INSERT INTO public.world_requests VALUES (1, 'hamlet', '26012e3a372a3343-2', 'shop', 'ann', 102358381430, '\x060404', 0, 0, '\x92b40dfcd0d73d9eef7827547e0e5efab4b9e6aa8197ea954f536e63ad7ec4fd', 1);

INSERT INTO public.world_save_parts VALUES ('hamlet', 1, 1, 1, 1, 4, 0);
INSERT INTO public.world_save_parts VALUES ('hamlet', 2, 2, 1, 1, 4, 0);
INSERT INTO public.world_save_parts VALUES ('hamlet', 3, 3, 1, 1, 3, 0);
INSERT INTO public.world_save_parts VALUES ('hamlet', 0, 5, 1, 0, 0, 0);

INSERT INTO public.world_save_rows VALUES ('hamlet', 1, 1, '\x28b52ffd2476fd0200c404014c87104c010407e3b9a5fbbe9cc7a18f010876f308d51700000007e1c5dfd5a9d48e8fe60108788c86df8dadfdc7d0fb0108750902080100f5e6a3a8fd022183104c010303f60003f8050006005e6db13203ccab7043839c70c42c03e845e123');
INSERT INTO public.world_save_rows VALUES ('hamlet', 2, 1, '\x28b52ffd24c26d05006409f4e6a3a8fd02278110070000be420700004642410105fe811010010100f0c0e9e1ef8fbcaa950106770586100401f65e8010070080c8420700004a4209020f76f308d5051715011181200517616e6e00116e05010502040705000103b9140000c4fcc89aa0e889c8f60107ed0b0086100432028180808080060004f500060004616e6e002882172dfe81100b050105610600002040000700aea1660c8606d3722686866ff355cb8f82d2031968bf80');
INSERT INTO public.world_save_rows VALUES ('hamlet', 3, 1, '\x28b52ffd640e002d0700240cf8e6a3a8fd026b8010070000b442070000484209010779f308d5051707781501118120050409011364616e00116405010502040706000103b9140000c4fcc89aa0e889c8f60107ed0b0086100432028380808080060004f50004f906000464616e00f9e6a3a8fd022e87101730010203f80008f9e6a3a8fd0212b2e780859c8d85f2b00175f308d517000000fa2a8110070000be4207000044420f310214010100f0c0e9e1ef8fbcaa9501067805861004012f8229030901050105610600002040000c00ae4c5993816a065b33f8c146238451f03c77d3f414e3b59aa15f38a8dae2045f55f91d');

INSERT INTO public.worlds VALUES ('hamlet', 8386244667330379705, 5, 517, 1, 118, 40000, '\x0668616d6c65740700046865726f14000025000608706f736974696f6e0b0000030000000000000050400006666163696e670a00160100000000000000904000046e616d650f0017040c0004676f6c6403021b01000005776172657312011c070301046974656d140000020002046d6f6f641500000100030463616c6d0563726f737304676c616405636f756e740600010100000673656372657408032302000000046c616d7014000017000208706f736974696f6e0b00000300000000000000504000036c69740000160100000005706f7563681400001e000206707269636573130016050202036b65790f00000103000576616c756509000101000000000000408f4000047365616c10001b03050000056775696c641400001600000105737465657214000003000104707573680c000003000000000000408f400001056f7264657214000018000904766572620100000100000477686f6d0e0001020000046d6f6f641500030100030463616c6d0563726f737304676c61640574776973740d00040400000000000000b0400005737065656409000801000000000000408f400005776f726473120009050201046974656d0f0000020500047365616c10000e03050006707269636573130011050202036b65790100000100000576616c756507000101000003726f77110016020201046974656d00000001000002046e6f7465140000010001066e756d626572030000010000004f01c0b8020000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000668616d6c65740700046865726f14000025000608706f736974696f6e0b0000030000000000000050400006666163696e670a00160100000000000000904000046e616d650f0017040c0004676f6c6403021b01000005776172657312011c070301046974656d140000020002046d6f6f641500000100030463616c6d0563726f737304676c616405636f756e740600010100000673656372657408032302000000046c616d7014000017000208706f736974696f6e0b00000300000000000000504000036c69740000160100000005706f7563681400001e000206707269636573130016050202036b65790f00000103000576616c756509000101000000000000408f4000047365616c10001b03050000056775696c641400001600000105737465657214000003000104707573680c000003000000000000408f400001056f7264657214000018000904766572620100000100000477686f6d0e0001020000046d6f6f641500030100030463616c6d0563726f737304676c61640574776973740d00040400000000000000b0400005737065656409000801000000000000408f400005776f726473120009050201046974656d0f0000020500047365616c10000e03050006707269636573130011050202036b65790100000100000576616c756507000101000003726f77110016020201046974656d00000001000002046e6f7465140000010001066e756d626572030000010000007b01c0b80200046865726f0000000000000000000000047761726500046d6f6f640000000000046c616d70000000000005706f756368000000000000000000056775696c6400057374656572000000056f726465720000000000046d6f6f64000000000000000000000000000000000000000000046e6f7465000000', 3088126655116683313, NULL, 'hamlet', 14, '\xa5beeac9f065cdff808ff1e0819c3154db5afc0523e5025fa379eb76a8c3aa62', 0, 1, '\x000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000000000000', 4, 5, 0);

SELECT pg_catalog.setval('public.world_characters_id_seq', 3, true);

SELECT pg_catalog.setval('public.world_deliveries_number_seq', 3, true);

SELECT pg_catalog.setval('public.world_faults_number_seq', 1, false);

SELECT pg_catalog.setval('public.world_requests_number_seq', 1, true);

ALTER TABLE ONLY public.throng_versions
    ADD CONSTRAINT throng_versions_pkey PRIMARY KEY (component);

ALTER TABLE ONLY public.world_accounts
    ADD CONSTRAINT world_accounts_pkey PRIMARY KEY (world, account);

ALTER TABLE ONLY public.world_actions
    ADD CONSTRAINT world_actions_pkey PRIMARY KEY (world, at);

ALTER TABLE ONLY public.world_avatar_members
    ADD CONSTRAINT world_avatar_members_pkey PRIMARY KEY (world, entity);

ALTER TABLE ONLY public.world_avatars
    ADD CONSTRAINT world_avatars_pkey PRIMARY KEY (world, account);

ALTER TABLE ONLY public.world_bans
    ADD CONSTRAINT world_bans_pkey PRIMARY KEY (world, account);

ALTER TABLE ONLY public.world_characters
    ADD CONSTRAINT world_characters_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.world_characters
    ADD CONSTRAINT world_characters_world_account_number_key UNIQUE (world, account, number);

ALTER TABLE ONLY public.world_deliveries
    ADD CONSTRAINT world_deliveries_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.world_deliveries
    ADD CONSTRAINT world_deliveries_world_key_key UNIQUE (world, key);

ALTER TABLE ONLY public.world_faults
    ADD CONSTRAINT world_faults_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.world_faults
    ADD CONSTRAINT world_faults_world_id_key UNIQUE (world, id);

ALTER TABLE ONLY public.world_keys
    ADD CONSTRAINT world_keys_pkey PRIMARY KEY (world, digest);

ALTER TABLE ONLY public.world_name_parts
    ADD CONSTRAINT world_name_parts_pkey PRIMARY KEY (world, part, holder);

ALTER TABLE ONLY public.world_removals
    ADD CONSTRAINT world_removals_pkey PRIMARY KEY (world, account, number);

ALTER TABLE ONLY public.world_requests
    ADD CONSTRAINT world_requests_id_key UNIQUE (id);

ALTER TABLE ONLY public.world_requests
    ADD CONSTRAINT world_requests_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.world_revocations
    ADD CONSTRAINT world_revocations_pkey PRIMARY KEY (world, digest);

ALTER TABLE ONLY public.world_save_parts
    ADD CONSTRAINT world_save_parts_pkey PRIMARY KEY (world, shard);

ALTER TABLE ONLY public.world_save_rows
    ADD CONSTRAINT world_save_rows_pkey PRIMARY KEY (world, chain, number);

ALTER TABLE ONLY public.world_sign_ins
    ADD CONSTRAINT world_sign_ins_pkey PRIMARY KEY (world, subject);

ALTER TABLE ONLY public.worlds
    ADD CONSTRAINT worlds_pkey PRIMARY KEY (name);

CREATE INDEX world_accounts_guests ON public.world_accounts USING btree (world, seen_at) WHERE (kind = 1);

CREATE INDEX world_actions_account ON public.world_actions USING btree (world, account, at);

CREATE INDEX world_actions_key ON public.world_actions USING btree (world, key, at);

CREATE INDEX world_avatar_members_account ON public.world_avatar_members USING btree (world, account);

CREATE INDEX world_characters_named ON public.world_characters USING btree (world, folded);

CREATE INDEX world_characters_stale ON public.world_characters USING btree (world, id) WHERE (is_stale > 0);

CREATE INDEX world_deliveries_account ON public.world_deliveries USING btree (world, account);

CREATE INDEX world_deliveries_done ON public.world_deliveries USING btree (world, done_at);

CREATE INDEX world_deliveries_issued ON public.world_deliveries USING btree (world, sequence);

CREATE INDEX world_deliveries_waiting ON public.world_deliveries USING btree (world, account, number) WHERE (sequence IS NULL);

CREATE INDEX world_faults_account ON public.world_faults USING btree (world, account);

CREATE INDEX world_faults_delivery ON public.world_faults USING btree (world, delivery);

CREATE INDEX world_faults_open ON public.world_faults USING btree (world, state, verdict);

CREATE INDEX world_requests_due ON public.world_requests USING btree (world, due_at, number);

CREATE INDEX world_revocations_erased ON public.world_revocations USING btree (world, erased_at, digest);

CREATE INDEX world_sign_ins_account ON public.world_sign_ins USING btree (world, account);

