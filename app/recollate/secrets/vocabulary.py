"""Words that stand where a secret would, and are none."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# One of these makes a made-up value of the whole, whatever else it holds.
PLACEHOLDER_WORDS = _words("""
    your yours here example sample placeholder dummy fake mock changeme changeit change replace
    replaceme insert redacted masked removed todo tbd fixme xxx yyy foo foobar
""")

# What documentation and local set-ups use. Everyone knows them, so hiding them protects nothing.
WELL_KNOWN_PASSWORDS = _words("""
    123456 12345678 123456789 1234567890 abc123 abcdef admin bar baz guest minioadmin mysql
    mariadb mongo neo4j p@ss p@ssword pass123 postgres postgresql rabbitmq redis root s3cr3t s3cret
    secret123 test123 tiger toor x-oauth-basic
""")

# A value made only of these describes a secret or a field; it is not one.
DESCRIBING_WORDS = _words("""
    a above absent access again an and any api app are argon ask at auth auto base basic bcrypt be
    bearer below bitwarden blank bool boolean by bytes characters chars client config configured
    confirm correct credential credentials current custom data database db default demo dev
    development disabled email empty enabled encoded encrypted enter env environment expired false
    field file for forgot from generated given hash hashed hex hidden hmac id identical in
    incorrect input int integer invalid is it jwt kept key keychain keyring local login long
    managed manager mandatory md min missing must my name needed never new nil no none not null
    nullable number of off old omit omitted on only optional or pass passphrase passwd password
    passwords pbkdf per plain plaintext please private prod production prompt protected provided
    pw pwd random read real required reset root rotated rsa safe salted same scrypt secret secrets
    secure see service set sha shared short some something str string strong super test testing
    text the this to token too top true type unchanged undefined unknown unset use used user
    username utf valid value var varchar variable vault very via weak with wrong yes
""")

# A key or token with one of these before its name is not a credential.
PUBLIC_QUALIFIERS = _words("""
    anon cache cancellation continuation csrf cursor dedup dedupe design existing foreign gpg hash
    host idempotency index lookup next object page pagination partition pgp primary pub public
    publishable resume row site sort ssh storage sync unique xsrf
""")

# A key with one of these before its name is a credential, even if it could pass for a hash.
CREDENTIAL_QUALIFIERS = _words("""
    access account admin api app application auth client consumer encryption hmac jwt licence
    license master priv private role secret service session shared signing subscription
""")
