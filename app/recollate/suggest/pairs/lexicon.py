"""Words whose relation to each other is known: synonyms, rivals, and names of circumstances."""

import re

from recollate.curate.vocabulary import UNCOUNTED, stem

# The first of each line stands for the rest.
_SYNONYMS = """
production prod
development dev
local locally localhost
database db
postgres postgresql
kubernetes k8s
javascript js
typescript ts
repository repo codebase
documentation docs doc
configuration config settings
dependency deps package library
directory folder
pr prs
delete remove erase drop wipe removal deletion
deploy deployment release ship publish rollout
reply answer response respond
short brief concise terse minimal
long detailed verbose thorough exhaustive
error failure exception crash
bug defect
ticket issue
secret credential
ask approval approve permission confirm signoff
allow allowed permit permitted ok okay fine
require mandatory required
automatic automatically auto
manual manually hand
change edit modify touch
store save persist
test spec
colour color
mock stub fake
log logging logger logged
commit committing committed
run running
review reviewer
start begin
customer tenant
macos mac macbook
1 one single once
2 two twice
3 three
4 four
5 five
6 six
7 seven
8 eight
9 nine
10 ten
12 twelve
"""
# One thing is seldom two of a line at once.
_RIVALS = """
npm pnpm yarn bun
pip poetry uv pipenv conda pdm
maven gradle bazel
webpack vite rollup esbuild parcel turbopack
jest vitest mocha jasmine pytest unittest rspec minitest
cypress playwright selenium puppeteer
black ruff flake8 pylint yapf
eslint biome tslint
postgres mysql mariadb sqlite mongodb dynamodb redis memcached cassandra clickhouse oracle
snowflake bigquery redshift databricks
elasticsearch opensearch solr algolia typesense meilisearch
kafka rabbitmq sqs nats pubsub kinesis celery sidekiq
prisma sequelize typeorm drizzle knex sqlalchemy
react vue angular svelte solid ember jquery
redux zustand mobx jotai recoil pinia vuex
tailwind bootstrap sass scss styled emotion
django flask fastapi rails express fastify
aws gcp azure heroku netlify vercel cloudflare fly render hetzner digitalocean
kubernetes ecs nomad swarm
terraform pulumi cloudformation cdk ansible
jenkins circleci travis buildkite gitlab github bitbucket teamcity
jira linear trello asana shortcut youtrack
confluence notion wiki
slack discord mattermost
datadog grafana prometheus splunk honeycomb cloudwatch kibana sentry rollbar bugsnag
pagerduty opsgenie
sendgrid postmark mailgun ses resend
stripe braintree adyen paypal paddle
auth0 okta keycloak cognito clerk firebase
vault doppler 1password
nginx apache caddy traefik haproxy
rest graphql grpc soap
json xml yaml toml csv protobuf
windows macos linux ubuntu debian fedora alpine
vim neovim emacs vscode intellij zed
bash zsh fish powershell
python java kotlin go rust ruby php swift javascript typescript
english japanese chinese spanish german french korean portuguese
british american
inglés español
deutsch englisch
anglais français
英語 日本
英文 中文
영어 한국
タブ スペ
monday tuesday wednesday thursday friday saturday sunday
lunes martes miércoles jueves viernes
montag dienstag mittwoch donnerstag freitag
lundi mardi mercredi jeudi vendredi
月曜 火曜 水曜 木曜 金曜
周一 周二 周三 周四 周五
january february march april june july august september october november december
hourly daily nightly weekly monthly quarterly yearly
morning afternoon evening
tabs spaces
camelcase snake kebab pascalcase
uppercase lowercase
singular plural
absolute relative
rebase squash
uuid ulid bigint integer serial
cookie localstorage
cursor offset
put patch
sync synchronous async asynchronous
automatic manual
short long
formal casual informal
light dark
before after
enabled disabled
true false
require optional
include exclude omit
keep delete
open closed frozen
broken flaky stable green
beginner novice expert fluent senior junior
1 double multiple several
exact range floating latest
shared separate
soft hard
"""
# Two notes that name different ones of a line speak of different cases.
_CIRCUMSTANCES = """
production staging development local qa sandbox preview ci
unit integration e2e contract load smoke
frontend backend web mobile ios android desktop cli worker admin server browser
public private internal external
free paid enterprise
new existing legacy old
read write
patch minor major
main feature hotfix
weekday weekend
work personal home
request reply
v1 v2 v3
本番 開発 検証
生产 测试 开发
前端 后端
운영 개발
producción desarrollo pruebas
"""

_STANDS_FOR = {
    stem(word): stem(line.split()[0]) for line in _SYNONYMS.splitlines() for word in line.split()
}


def term_of(word: str) -> str:
    return _STANDS_FOR.get(root := stem(word), root)


def terms_of(words: str) -> frozenset[str]:
    return frozenset(map(term_of, words.split()))


def is_filler(word: str) -> bool:
    return word in _FILLER or stem(word) in UNCOUNTED


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _families(lines: str) -> dict[str, int]:
    return {term: at for at, line in enumerate(lines.splitlines()) for term in terms_of(line)}


RIVALS = _families(_RIVALS)
CIRCUMSTANCES = _families(_CIRCUMSTANCES)
# As they are written, since "note" has the stem of "not". These deny what follows them.
DENIALS = _words(
    "not no never none nothing without avoid avoids stop stopped nor neither cannot instead rather "
    "non nobody skip nunca sin ni evitar nicht nie kein keine keinen niemals ohne pas jamais sans "
    "aucun não sem не нет нельзя никогда без"
)
# These deny their whole clause.
BANS = _words("banned forbidden prohibited disallowed dislikes verboten interdit prohibido")
_FILLER = _words(
    "but if some their they them he she his her what who where how why apply about into than "
    "may might could up out other such like via per both s t ll ve re e g anything something now "
    "el la los las un una de del en que se por para con al es y o lo su hay "
    "der die das den dem ein eine und ist sind im mit für auf zu von wird werden "
    "le les du des une et est sont dans pour sur au il ne os da em um uma com são é в на и с для"
)
# A sentence with one of these leaves room for another value beside its own.
ADDITIVE = terms_of("support know speak accept include learn too example")
# A number after one of these says which, not how much.
LABELS = terms_of(
    "phase step stage part round ticket pr task item sprint milestone wave session batch chapter "
    "case line number service shard team memory fact rule day week"
)
CHANGE = re.compile(
    r"\b(?:no longer|any ?more|now|moved|migrated|switched|replaced|upgraded|renamed|raised|lowered"
    r"|increased|reduced|changed (?:to|from)|took over|retired|dropped|has been removed|ahora|ya no"
    r"|désormais|maintenant|jetzt|nicht mehr|inzwischen|agora|теперь)\b"
    r"|移行|変更(?:し|され|にな)|现在|已改|改为|改用|迁移|이제|변경|옮",
    re.IGNORECASE,
)
