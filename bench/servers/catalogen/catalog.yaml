catalogen: 1
name: bench

sources:
  file: { sqlite: data.db }
  postgres: { postgres: "${POSTGRES_URL}" }
  mysql: { mysql: "${MYSQL_URL}" }
  api: { http: "${API}" }
  help: { articles: help.csv }

types:
  Item: { id: integer, name: string, stock: integer }

tools:
  from_sqlite:
    <<: &lookup { description: Look up an item., params: { id: integer }, returns: Item }
    sql: { source: file, query: &query "select id, name, stock from items where id = :id" }
  from_postgres:
    <<: *lookup
    sql: { source: postgres, query: *query }
  from_mysql:
    <<: *lookup
    sql: { source: mysql, query: *query }
  from_rest:
    <<: *lookup
    http: { source: api, get: "/items/{id}" }
  all_from_postgres:
    <<: &list { description: List items., returns: [Item], max_rows: 1000, max_bytes: 100000 }
    sql: { source: postgres, query: "select id, name, stock from items where id <= 1000" }
  all_from_rest:
    <<: *list
    http: { source: api, get: /items, select: items }
  search:
    description: Search the help articles.
    search: help
