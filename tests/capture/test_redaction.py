"""What is a secret, what is not, and that finding them takes linear time."""

import json
import random
import subprocess
import sys
import unittest

from failproofai import redaction
from failproofai.redaction import Redactor, for_storage
from tests.support import ROOT


def made_up(length, alphabet="aB3dE5gH7"):
    return (alphabet * length)[:length]


JWT = f"eyJ{made_up(20)}.{made_up(30)}.{made_up(25)}"
BODY = f"{made_up(64)}\n{made_up(64)}"
KEYS = [
    ("sk-ant-" + made_up(16), "anthropic-key"),
    ("sk-proj-" + made_up(20) + "_-x", "openai-key"),
    ("sk-" + made_up(20), "api-key"),
    *((f"gh{kind}_" + made_up(36), "github-token") for kind in "pousr"),
    ("github_pat_" + made_up(22) + "_" + made_up(59), "github-token"),
    ("glpat-" + made_up(20), "gitlab-token"),
    ("npm_" + made_up(36), "npm-token"),
    ("AKIA" + made_up(16, "AB23"), "aws-access-key-id"),
    ("ASIA" + made_up(16, "AB23"), "aws-access-key-id"),
    ("sk_live_" + made_up(24), "stripe-key"),
    ("sk_test_" + made_up(24), "stripe-key"),
    ("AIza" + made_up(35), "google-key"),
    ("xoxb-12-" + made_up(16), "slack-token"),
    ("xoxp-12-" + made_up(16), "slack-token"),
    ("sb_secret_" + made_up(16), "supabase-key"),
    ("sbp_" + made_up(20), "supabase-key"),
]


def pem(kind):
    return f"-----BEGIN {kind}-----\n{BODY}\n-----END {kind}-----"


# The finder of a sanitize policy; text in which the secret stands between « and »; its label.
CAUGHT = [
    (redaction.jwts, f"id «{JWT}».", "jwt"),
    (redaction.jwts, f"eyJx.«{JWT}»", "jwt"),
    *((redaction.api_keys, f"use «{key}», now", label) for key, label in KEYS),
    *(
        (redaction.api_keys, f"{before}«{KEYS[0][0]}»", "anthropic-key")
        for before in ("", "é", "\\n", "k%3D", "\x1b[1;31m", "\x1b[1;31m\x1b[K", "\\u003d", "\\x00", "my_", "\ud800")
    ),
    *(
        (redaction.connection_strings, f"{scheme}://app:«p@ss:wörd»@db/x", "url-password")
        for scheme in ("postgres", "postgresql+psycopg", "mysql", "mongodb+srv", "rediss", "amqps", "smtp", "REDIS")
    ),
    (redaction.connection_strings, "redis://:«hunter2»@cache", "url-password"),
    *(
        (redaction.private_keys, f"a\n«{pem(kind)}»\nb", "private-key")
        for kind in ("PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK")
    ),
    (redaction.private_keys, f"«-----BEGIN EC PRIVATE KEY-----\n{BODY}»\n$ ls", "private-key"),
    (redaction.private_keys, f"1\t«-----BEGIN PRIVATE KEY-----\n  2\t{made_up(64)}»\nend", "private-key"),
    (redaction.bearer_tokens, f"authorization: BeArEr «{made_up(20, 'abc')}»\n", "bearer-token"),
    (redaction.bearer_tokens, f'{{"Authorization": "Bearer «{made_up(20, "abc")}»"}}', "bearer-token"),
    (redaction.bearer_tokens, f"Bearer «{made_up(20, 'abc')}»", "bearer-token"),
]
PASSED = [
    f"eyJ{made_up(20)}.{made_up(30)}",
    "com.example.project.module",
    "sk- ghp_ AKIA sk-xxxx ghp_example",
    "task-" + made_up(24, "abc"),
    "sk-learn-compatible-estimator-wrapper",
    "postgres://host/db postgres://reader@host/db postgres://app:${PASSWORD}@db http://host:80?mail=a@b.example",
    pem("PUBLIC KEY") + pem("CERTIFICATE"),
    "Authorization: Bearer $TOKEN_FROM_THE_ENVIRONMENT, or Bearer short, or Bearer authentication",
    "Bearer authentication",
    'an authorization token expiring; Authorization: Basic $ENCODED_PAIR; {"Key": "reports/2027.csv"}',
    "DB_PASSWORD=$FROM_THE_ENVIRONMENT A_KEY={{templated_value}} A_KEY=<your-key-goes-here> A_KEY=`cat a-long-file`",
    "PASSWORD=short monkey=chimpanzee_or_gorilla key=operator.itemgetter max_tokens=100000000000",
    'password = getpass.getpass_prompt()\nsecret: Optional[str]\ninput("Password: ").strip().lower().title()',
]
STORAGE_ONLY = [
    (f"«sk-{made_up(16)}»", "api-key"),
    ("-H 'bearer «abcd1234»'", "bearer-token"),
    ("-H 'Authorization: Basic «bWU6aHVudGVyMg==»'", "authorization"),
    ('{"authorization": "token «abcd1234»"}', "authorization"),
    ("git clone https://me:«hunter2»@example.com/r.git", "url-password"),
    *(
        (text.replace("%", "«correct-hörse9»"), "secret-assignment")
        for text in (
            "DB_PASSWORD=% ./run", "--client-secret=%", "PASSWD='%'", "x?access_token=%&y=1", "Credential=%",
            '{"password": "%"}', '{\\"apiKey\\":\\"%\\"}', "api_key = '%'", "  password: %\n",
            '"SecretAccessKey": "%"', "x;AccountKey=%;", "TOKEN=%", "password\t=\t%", "'passwd' => '%'",
            'environ["A_KEY"] = "%"',
        )
    ),
    ('export PASSWORD="«correct horse (battery)»"', "secret-assignment"),
]  # fmt: skip


def plain_and_redacted(marked, label):
    before, _, rest = marked.partition("«")
    secret, _, after = rest.partition("»")
    return before + secret + after, f"{before}[redacted:{label}]{after}"


class Finding(unittest.TestCase):
    def test_each_kind_is_replaced_and_the_rest_is_kept(self):
        for finder, marked, label in CAUGHT:
            text, expected = plain_and_redacted(marked, label)
            for redactor in (Redactor([finder]), for_storage()):
                with self.subTest(text=ascii(text)):
                    self.assertEqual((redactor.text(text), redactor.found), (expected, {label: 1}))

    def test_near_misses_pass(self):
        for text in PASSED:
            self.assertEqual(for_storage().text(text), text)

    def test_storage_is_stricter_than_the_policies(self):
        policies = Redactor({finder for finder, _, _ in CAUGHT})
        for marked, label in STORAGE_ONLY:
            text, expected = plain_and_redacted(marked, label)
            with self.subTest(text=text):
                self.assertEqual((for_storage().text(text), policies.text(text)), (expected, text))

    def test_a_header_that_is_a_member(self):
        self.assertNotIn("bWU6", str(for_storage().value({"headers": {"Authorization": "Basic bWU6aHVudGVyMg=="}})))

    def test_members_by_name_and_secrets_as_keys(self):
        mark = "[redacted:secret-assignment]"
        kept = {"key": "a-long-lookup-name", "sort_key": "name", "max_tokens": 9, "secret": "$FROM_ENV", "passwd": ""}
        value = {"env": [{"Password": "pw", "accessToken": [made_up(12)], "api_key": KEYS[0][0]}], KEYS[2][0]: kept}
        self.assertEqual(
            for_storage().value(value),
            {"env": [{"Password": mark, "accessToken": [mark], "api_key": "[redacted:anthropic-key]"}],
             "[redacted:api-key]": kept},
        )  # fmt: skip
        self.assertEqual(Redactor([redaction.jwts]).value({"password": "pw"}), {"password": "pw"})

    def test_the_users_own_patterns(self):
        for regex, text, expected in (
            (r"\bacme[0-9a-f]{4}", "x acme12ab y", "x [redacted:own] y"),
            (r"ab?c\d", "ac1", "[redacted:own]"),
            (r"one|two", "a two", "a [redacted:own]"),
            (r"(?<id>pin-\d+)(?<!0)", "pin-12", "[redacted:own]"),
            (r"a(", "a(", "[redacted:own: invalid pattern]"),
            (r"z*", "abc", "abc"),
            (r"\w{8} tail", f"{KEYS[0][0]} tail!", "[redacted:anthropic-key]!"),
        ):
            self.assertEqual(for_storage([{"regex": regex, "label": "own"}]).text(text), expected)

    def test_secrets_never_survive_among_other_text(self):
        chance = random.Random(5)
        fillers = [*PASSED, "Bearer", "eyJ", "://", "@", "key=", "ü", *(key for key, _ in KEYS), JWT]
        for _ in range(500):
            text = "".join(chance.choice(fillers) + chance.choice(' \n",') for _ in range(8))
            redacted = for_storage().text(json.dumps(text) if chance.random() < 0.3 else text)
            self.assertEqual([key for key, _ in [*KEYS, (JWT, "")] if key in redacted], [], text)


class Cost(unittest.TestCase):
    def test_hostile_text_is_scanned_a_bounded_number_of_times(self):
        """Counts the characters that are walked, which a busy machine does not change."""
        units = (
            "sk-", "sk-a-", "ghp_", "eyJ", f"{JWT}.", "eyJa.", "://", "a://a:@", "-----BEGIN PRIVATE KEY-----",
            "bearer ", "Bearer", "key=", "a_key=a", "a_key=$", "a_key: a", "a_key:a", "password='", "é",
        )  # fmt: skip
        run_end, walked = redaction._run_end, []

        def counting(text, at, alphabet):
            end = run_end(text, at, alphabet)
            walked.append(end - at)
            return end

        self.addCleanup(setattr, redaction, "_run_end", run_end)
        redaction._run_end = counting
        for unit in units:
            walked.clear()
            text = unit * 2000 + " @"
            for_storage().text(text)
            self.assertLess(sum(walked), 10 * len(text), unit)

    def test_clean_text_imports_nothing(self):
        program = (
            f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r}); from failproofai import redaction;"
            "redaction.for_storage([{'regex': 'acme[0-9]+'}]).value({'a': 'some clean text é' * 9});"
            "print('re' in sys.modules)"
        )
        self.assertEqual(subprocess.check_output([sys.executable, "-I", "-S", "-B", "-c", program]), b"False\n")
