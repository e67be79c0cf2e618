select
  cast(c.table_name as char) as `table`,
  cast(if(t.table_type = 'VIEW', '', t.table_comment) as char) as table_comment,
  cast(c.column_name as char) as name,
  cast(c.column_type as char) as declared,
  c.is_nullable = 'NO' as is_required,
  cast(c.column_comment as char) as comment,
  k.seq_in_index as key_position,
  c.column_key <> '' as is_indexed
from information_schema.columns c
join information_schema.tables t
  on t.table_schema = database() and cast(t.table_name as binary) = cast(c.table_name as binary)
left join information_schema.statistics k
  on k.table_schema = database() and k.index_name = 'PRIMARY' and k.column_name = c.column_name
  and cast(k.table_name as binary) = cast(c.table_name as binary)
where c.table_schema = database() and c.privileges like '%select%'
order by cast(c.table_name as binary), c.ordinal_position
