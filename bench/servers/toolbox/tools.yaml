# The twin of ../catalogen/catalog.yaml, and the reference search.
{ kind: source, name: file, type: sqlite, database: data.db }
---
kind: source
name: server
type: postgres
host: ${PGHOST}
port: "${PGPORT}"
database: ${PGDATABASE}
user: ${PGUSER}
password: ${PGPASSWORD}
queryParams: { sslmode: disable }
---
{ kind: source, name: mysql, type: mysql, host: 127.0.0.1, port: "${MYSQL_PORT}", database: bench, user: bench, password: bench }
---
{ kind: source, name: api, type: http, baseUrl: "${API}", allowPrivateNetworks: true }
---
kind: tool
name: search_articles
type: sqlite-sql
source: file
description: Search help articles by title and summary.
parameters: [{ name: query, type: string, description: Words. }]
statement: select * from articles where instr(lower(title || summary), lower(?)) limit 3
---
kind: tool
name: from_sqlite
type: sqlite-sql
source: file
description: Look up an item.
parameters: [{ name: id, type: integer, description: Its id. }]
statement: select id, name, stock from items where id = ?
---
kind: tool
name: from_postgres
type: postgres-sql
source: server
description: Look up an item.
parameters: [{ name: id, type: integer, description: Its id. }]
statement: select id, name, stock from items where id = $1
---
kind: tool
name: from_rest
type: http
source: api
description: Look up an item.
method: GET
path: /items/{{.id}}
pathParams: [{ name: id, type: integer, description: Its id. }]
---
kind: tool
name: search
type: sqlite-sql
source: file
description: Search the help articles.
parameters: [{ name: query, type: string, description: Words. }]
statement: >-
  select id, title, snippet(help, 2, '', '', '…', 40) as passage from help
  where help match replace(?, ' ', ' OR ') order by rank limit 5
---
kind: tool
name: from_mysql
type: mysql-sql
source: mysql
description: Look up an item.
parameters: [{ name: id, type: integer, description: Its id. }]
statement: select id, name, stock from items where id = ?
---
kind: tool
name: all_from_postgres
type: postgres-sql
source: server
description: List items.
statement: select id, name, stock from items where id <= 1000
---
kind: tool
name: all_from_rest
type: http
source: api
description: List items.
method: GET
path: /items
