/* Who a player says they are: credentials, ID tokens, and the keys that a provider lists. */
#include "fuzz/fuzz.h"
#include "fuzz/mock_web.h"
#include "platform/net/credential.h"
#include "server/api/identity.h"
#include "server/api/parts.h"

#include <cjose/cjose.h>

/* The generator of P-256, whose private key is 1. */
#define PUBLIC_KEY                                                                                 \
    "\"kty\":\"EC\",\"crv\":\"P-256\",\"kid\":\"k\","                                              \
    "\"x\":\"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY\","                                       \
    "\"y\":\"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU\""
#define PRIVATE_KEY "{" PUBLIC_KEY ",\"d\":\"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE\"}"
#define CLAIMS                                                                                     \
    "{\"iss\":\"https://id.example\",\"sub\":\"ann\",\"aud\":[\"game\",\"x\"],\"azp\":\"game\","   \
    "\"iat\":1,\"nbf\":2,\"exp\":9e9,\"realm\":{\"roles\":[\"a\",\"b\"]},\"owns\":\"pass\"}"

static const char documents[] =
    "{\"issuer\":\"https://id.example\",\"jwks_uri\":\"https://id.example/keys\"}\0"
    "{\"keys\":[{\"kty\":\"RSA\",\"kid\":\"k\",\"n\":\"AQAB\",\"e\":\"AQAB\"},"
    "{\"use\":\"sig\",\"alg\":\"ES256\"," PUBLIC_KEY "}]}";

static loaded_game *game;
static director_host director;
static throng_host server = {.director = &director};
static cjose_jwk_t *private_key;

/* These two spare the build the rest of the server. */
const layout *host_layout(G_GNUC_UNUSED const throng_host *host)
{
    static const layout plan;
    return &plan;
}

bool backend_read_number(const json_t *asked, const char *key, int64_t most, int64_t *number,
                         G_GNUC_UNUSED throng_error *error)
{
    *number = CLAMP(json_integer_value(json_object_get(asked, key)), 0, most);
    return true;
}

/* Takes the body. As the admin, whom no rate limits. */
static bool identify(json_t *body, identity *who)
{
    const http_request request = {.body_size = 1};
    const http_call call = {&request, .context = &server, .body = body, .is_admin = true};
    http_response refusal = {0};
    bool is_known = json_is_object(body) && identity_read(&call, who, &refusal);
    g_bytes_unref(refusal.body);
    json_decref(body);
    return is_known;
}

/* Whoever is let in gets a credential, which must make them the same player again. */
static void sign_in(json_t *body)
{
    static identity who;
    static identity again;
    if (!identify(body, &who))
        return;
    g_autofree char *credential = identity_write_credential(&who, who.ticket.character);
    json_t *next = json_pack("{ss}", "credential", credential);
    if (!next)
        return;
    g_assert_true(identify(next, &again));
    g_assert_cmpstr(again.ticket.account, ==, who.ticket.account);
    g_assert_cmpstr(again.vouched_name, ==, who.vouched_name);
    g_assert_cmpuint(again.ticket.character, ==, who.ticket.character);
    g_assert_cmpuint(again.ticket.issued_us, ==, who.ticket.issued_us);
}

static void request_body(cursor in)
{
    sign_in(json_loadb((const char *)in.at, in.left, 0, NULL));
}

/* u8 kind, a claim */
static void signed_credential(cursor in)
{
    credential_kind kind = take_u8(&in) % (CREDENTIAL_PUZZLES + 1);
    g_autofree char *claim = fuzz_text(in);
    g_autofree char *credential = credential_sign(kind, server.options.keys.signing, claim);
    sign_in(json_pack("{ss}", "credential", credential));
}

static void signed_token(cursor claims)
{
    json_auto_t *header = json_pack("{ss ss}", "alg", "ES256", "kid", "k");
    cjose_jws_t *token = cjose_jws_sign(private_key, header, claims.at, claims.left, NULL);
    const char *text = NULL;
    if (token && cjose_jws_export(token, &text, NULL))
        sign_in(json_pack("{ss}", "id_token", text));
    cjose_jws_release(token);
}

static char *encode(cursor bytes)
{
    char *text = g_base64_encode(bytes.at, bytes.left);
    text[strcspn(text, "=")] = 0;
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

/* A header, a zero and a signature, with good claims. Nobody may get in by that. */
static void forged_token(cursor in)
{
    static identity who;
    g_autofree char *header = fuzz_take_text(&in);
    g_autofree char *first = encode(cursor_over(header, strlen(header)));
    g_autofree char *second = encode(cursor_over(CLAIMS, strlen(CLAIMS)));
    g_autofree char *third = encode(in);
    g_autofree char *token = g_strjoin(".", first, second, third, NULL);
    g_assert_false(identify(json_pack("{ss}", "id_token", token), &who));
}

static provider_set *fetch_keys(cursor answers)
{
    provider_set *all = providers_create();
    mock_web_answer_with(answers);
    providers_update(all, &game->accounts, 1);
    providers_update(all, &game->accounts, 2);
    return all;
}

/* Its configuration, a zero, and its keys. */
static void provider_documents(cursor in)
{
    provider_set *usual = director.providers;
    director.providers = fetch_keys(in);
    signed_token(cursor_over(CLAIMS, strlen(CLAIMS)));
    providers_destroy(director.providers);
    director.providers = usual;
}

fuzz_parser *const fuzz_parsers[] = {request_body, signed_credential,  signed_token,
                                     forged_token, provider_documents, NULL};

void fuzz_prepare(void)
{
    game = game_load_with(SOURCE_DIR "/tests/formats/hamlet",
                          "guests=true\naccounts={sign_in: {id: {issuer: 'https://id.example', "
                          "audience: game, roles: realm.roles, entitlements: owns}}}",
                          &(throng_game){0}, NULL);
    g_assert_nonnull(game);
    server.game = game;
    private_key = cjose_jwk_import(PRIVATE_KEY, strlen(PRIVATE_KEY), NULL);
    g_assert_nonnull(private_key);
    director.providers = fetch_keys(cursor_over(documents, sizeof documents));

    fuzz_seed_text(request_body, "{\"account\":\"user.7\",\"name\":\"\\u00c5sa\",\"character\":2,"
                                 "\"roles\":[\"a\"],\"entitlements\":[]}");
    fuzz_seed_text(request_body, "{\"name\":\"Ann\"}");
    fuzz_seed_text(request_body, "{\"id_token\":\"eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOiJ4In0.AAAA\"}");
    fuzz_seed_text(signed_credential, "\3ann");
    fuzz_seed_text(signed_credential, "\1QW5u.1700000000000000.2.id:a.b");
    fuzz_seed_text(signed_token, CLAIMS);
    static const char forged[] = "{\"alg\":\"ES256\",\"kid\":\"k\"}\0"
                                 "0123456789012345678901234567890123456789012345678901234567890123";
    fuzz_seed(forged_token, cursor_over(forged, sizeof forged - 1));
    fuzz_seed_text(forged_token, "{\"alg\":\"RS256\"}");
    fuzz_seed(provider_documents, cursor_over(documents, sizeof documents));
}
