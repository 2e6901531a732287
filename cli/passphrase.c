#include "cli/passphrase.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "cli/prompt.h"
#include "cli/text.h"

enum { PASSES = 3, MEMORY_BYTES = 256 << 20 };
enum { CHARACTERS_MIN = 16, DIFFERENT_MIN = 6, INPUT_MAX = 2048 };

static const char salt_label[] = "dmxseal1 passphrase ";

/* An accent can be a character of its own (U+0300 to U+036F). The text then looks the same as on
 * the next machine, but gives another key. */
static bool check_accents(const char *text, const char *what, struct problem *problem)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        if (at[0] == 0xcc || (at[0] == 0xcd && at[1] < 0xb0))
            return problem_set(problem,
                               "the %s has an accent stored apart from its letter, as some Macs "
                               "paste it; type it instead",
                               what);
    return true;
}

static bool make_salt(uint8_t salt[crypto_hash_sha256_BYTES], const char *show_name,
                      struct problem *problem)
{
    char *name = text_decode(show_name, strlen(show_name), problem);
    crypto_hash_sha256_state hash;

    if (!name)
        return problem_set(problem, "the show's name is not text");
    for (char *at = text_squeeze(name); *at; at++)
        *at = (char)tolower((unsigned char)*at);
    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, (const uint8_t *)salt_label, strlen(salt_label));
    crypto_hash_sha256_update(&hash, (const uint8_t *)name, strlen(name));
    crypto_hash_sha256_final(&hash, salt);

    const bool usable = *name ? check_accents(name, "show's name", problem)
                              : problem_set(problem, "the show's name is empty");
    free(name);
    return usable;
}

/* Returns the one phrase that all the lines with text in them hold, or NULL. */
static const char *pick_phrase(char *text, struct problem *problem)
{
    const char *phrase = "";

    for (char *line; (line = strsep(&text, "\n"));) {
        if (*text_squeeze(line) == '\0')
            continue;
        if (*phrase && strcmp(phrase, line) != 0) {
            problem_set(problem, "the passphrases differ; give one line, or the same line twice");
            return NULL;
        }
        phrase = line;
    }
    return phrase;
}

static bool check_strength(const char *phrase, struct problem *problem)
{
    size_t characters = 0;
    size_t different = 0;

    for (const char *at = phrase; *at; at++) {
        characters += (*at & 0xc0) != 0x80;
        different += strchr(phrase, *at) == at;
    }
    if (characters == 0)
        return problem_set(problem, "no passphrase was given; it needs at least %d characters",
                           CHARACTERS_MIN);
    if (characters < CHARACTERS_MIN)
        return problem_set(problem,
                           "the passphrase is too short: it needs at least %d characters; six "
                           "random words are good",
                           CHARACTERS_MIN);
    return different >= DIFFERENT_MIN ||
           problem_set(problem, "the passphrase repeats too few characters; use six random words");
}

static bool derive(dmxseal_key *key, const char *phrase, const uint8_t *salt,
                   struct problem *problem)
{
    uint8_t secret[32];

    if (crypto_pwhash(secret, sizeof secret, phrase, strlen(phrase), salt, PASSES, MEMORY_BYTES,
                      crypto_pwhash_ALG_ARGON2ID13) != 0)
        return problem_set(problem, "this needs %d MiB of free memory", MEMORY_BYTES >> 20);
    dmxseal_key_create(key, secret);
    dmxseal_wipe(secret, sizeof secret);
    return true;
}

static bool derive_from_input(dmxseal_key *key, const char *input, size_t size, const uint8_t *salt,
                              struct problem *problem)
{
    char *text = text_decode(input, size, problem);

    if (!text)
        return problem_set(problem, "the passphrase is not text");

    const size_t length = strlen(text);
    const char *phrase = pick_phrase(text, problem);
    const bool made = phrase && check_strength(phrase, problem) &&
                      check_accents(phrase, "passphrase", problem) &&
                      derive(key, phrase, salt, problem);

    dmxseal_wipe(text, length);
    free(text);
    return made;
}

bool passphrase_make_key(dmxseal_key *key, const char *show_name, struct problem *problem)
{
    uint8_t salt[crypto_hash_sha256_BYTES]; /* Argon2id takes the first 16 bytes. */
    char input[INPUT_MAX + 1];

    if (!make_salt(salt, show_name, problem))
        return false;

    const size_t size = prompt_secret("Passphrase", input, sizeof input);
    const bool made = size <= INPUT_MAX
                          ? derive_from_input(key, input, size, salt, problem)
                          : problem_set(problem, "the passphrase is over %d bytes", INPUT_MAX);

    dmxseal_wipe(input, sizeof input);
    return made;
}
