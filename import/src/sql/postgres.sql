select
  case when not pg_table_is_visible(c.oid) then n.nspname end as "schema",
  c.relname as "table",
  obj_description(c.oid, 'pg_class') as table_comment,
  a.attname as name,
  t.typname as declared,
  t.typcategory = 'A' as is_array,
  a.attnotnull as is_required,
  col_description(c.oid, a.attnum) as comment,
  (select array_position(k.conkey, a.attnum) from pg_constraint k
    where k.conrelid = c.oid and k.contype = 'p') as key_position,
  exists (select from pg_index i where i.indrelid = c.oid and i.indkey[0] = a.attnum)
    or exists (select from pg_constraint k
      where k.conrelid = c.oid and k.contype = 'f' and a.attnum = any (k.conkey)) as is_indexed,
  array(select e.enumlabel::text from pg_enum e where e.enumtypid = t.oid order by e.enumsortorder) as choices
from pg_class c
join pg_namespace n on n.oid = c.relnamespace
join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
join pg_type own on own.oid = a.atttypid
join pg_type t on t.oid = case own.typtype when 'd' then own.typbasetype else own.oid end
where c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition
  and n.nspname <> 'information_schema' and n.nspname !~ '^pg_'
  and has_schema_privilege(n.oid, 'usage') and has_column_privilege(c.oid, a.attnum, 'select')
  and not exists (select from pg_depend d where d.objid = c.oid and d.deptype = 'e')
order by n.nspname, c.relname, a.attnum
