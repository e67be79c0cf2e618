catalogen: 1
name: steps

sources:
  desk: { http: "${API}", headers: { Sudo: "{caller.sub}" }, lenient: true }
  db: { sqlite: shop.db }

types:
  Customer:
    id: integer
    name: { type: string, from: profile.name }
    tier: string?
    manager: Customer?
    labels: { map: string, optional: true }
    code: { one_of: [string, integer, [integer], { fields: { old: string } }], optional: true }
  Order:
    id: string
    total: { type: decimal, from: amount }
    placed: date

tools:
  overview:
    description: Give a customer's orders and tickets.
    params:
      email: { type: string, description: Their address. }
      since: { type: date, optional: true, description: The first day. }
    steps:
      customer: { call: find_customer, with: { email: "{email}" } }
      orders: { call: list_orders, with: { customer: "{customer.id}", since: "{since}" } }
      tickets: { call: list_tickets, with: { tier: "{customer.tier}", title: "{{by}} {customer.name} #{customer.id}" } }
      type: { call: list_tickets, with: { tier: gold, manager: "{customer.manager.id}" } }
    returns:
      fields:
        name: { type: string, from: customer.name }
        customer: Customer
        orders: [Order]
        tickets: [{ fields: { id: integer } }]

  refund_latest:
    description: Refund a customer's latest order.
    params:
      email: { type: string, description: Their address. }
      note: { type: string, optional: true, description: Why. }
    steps:
      customer: { call: find_customer, with: { email: "{email}" } }
      orders: { call: list_orders, with: { customer: "{customer.id}" } }
      refund:
        call: refund
        with:
          order: "{orders.-1}"
          share: 1
          details: { note: "{note}", by: ["{customer.labels.team}", us], code: "{customer.code}" }
    confirm: "Refund {{ orders.-1.total }} to {{ customer.name }} ({{ email }})?"
    returns: { fields: { receipt: integer } }

  close_tickets:
    description: Close the tickets of a customer's orders.
    params:
      filter: { fields: { customer: integer, note: string? }, description: Whose. }
    steps:
      ids: { call: ticket_ids, with: { customer: "{filter.customer}" } }
      close: { call: close, with: { ids: "{ids}", note: "{filter.note}" } }

  last_ticket:
    description: Give the last ticket.
    steps:
      tickets: { call: list_tickets, with: { tier: gold } }
    returns: { fields: { last: { type: integer, from: tickets.-1.id } } }

  ticket_ids:
    internal: true
    params: { customer: string }
    returns: [integer]
    sql: { source: db, query: select rowid from orders where customer || '' = :customer }

  close:
    description: Close tickets.
    params:
      ids: { type: [integer], description: Which. }
      note: { type: string, optional: true, description: Why. }
    http: { source: desk, delete: /tickets }

  find_customer:
    internal: true
    params: { email: { type: string, format: email } }
    returns: Customer
    graphql:
      source: desk
      path: /graphql
      query: "query($email: String!) { customer(email: $email) { id profile { name } tier labels code manager { id profile { name } } } }"
      select: customer

  list_orders:
    description: List a customer's orders.
    scopes: [orders]
    params:
      customer: { type: integer, description: Their id. }
      since: { type: date, optional: true, description: The first day. }
      clerk: { type: string, from: caller.sub }
    returns: [Order]
    sql:
      source: db
      query: select * from orders where customer = :customer and clerk = :clerk and (:since is null or placed >= :since) order by placed

  list_tickets:
    description: List tickets.
    params:
      tier: { enum: [gold, plain], description: The tier. }
      title: { type: string, optional: true, description: Words in the title. }
      manager: { type: number, optional: true, description: Their manager. }
    returns: [{ fields: { id: integer, title: string? } }]
    http: { source: desk, get: /tickets, select: data, pages: { cursor: next }, paging: true }

  refund:
    internal: true
    params:
      order: Order
      share: number
      details: { fields: { note: string?, by: [string], code: any } }
    returns: { fields: { receipt: integer } }
    http: { source: desk, post: /refunds }
