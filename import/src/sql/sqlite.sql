select
  t.name as "table",
  c.name,
  c.type as declared,
  c."notnull" or (c.pk and lower(c.type) = 'integer') as is_required,
  nullif(c.pk, 0) as key_position,
  exists (select 1 from pragma_foreign_key_list(t.name) f where f."from" = c.name)
    or exists (select 1 from pragma_index_list(t.name) i, pragma_index_info(i.name) x
      where x.seqno = 0 and x.name = c.name) as is_indexed
from pragma_table_list t, pragma_table_xinfo(t.name) c
where t.schema = 'main' and t.type in ('table', 'view') and t.name not glob 'sqlite_*'
  and t.name not in (/* unreadable */)
order by t.name, c.cid
