# What read_populations() does for lazy tables. The rows stay where they are, behind a *source*: a
# query with the columns `population`, `weight`, and c1, c2 and so on for the columns in use.

# Enough of the first rows to suggest whether a column has many values.
probe_rows <- 2000L

shared_database <- function(tables, engine, call) {
  is_lazy <- all(vapply(tables, is_lazy_table, NA))
  if (!is_lazy || !dplyr::same_src(tables[[1]], tables[[length(tables)]])) {
    stop_druid(
      c(
        "{.arg df1} and {.arg df2} must both be data frames, or both be on one connection.",
        i = "Move one of them with {.fn dplyr::copy_to} or {.fn dplyr::collect}."
      ),
      "data", call
    )
  }
  engine$progress("Counting the populations", 0)
  database_of(tables[[1]], engine, call)
}

# A lazy part's frame has no rows. Its `by` role and its `frequencies` have one for each group, with
# the `n_rows` that it stands for, of which `n_counted` have a count above 0. `lazy` has the
# `table`, the SQL of each row's `weight` and `group`, and the `values` of that.
tally_lazy_part <- function(db, part, table) {
  part$lazy <- list(table = table, weight = "1")
  if (!is.null(part$role_names$counts)) {
    part$lazy$weight <- lazy_counts(db, part)
  }
  if (!is.null(part$role_names$by)) {
    by <- read_lazy_columns(db, table, part$role_names$by, part$arg)[[1]]
    part$lazy$group <- by$sql
  }
  group <- if (!is.null(part$lazy$group)) name_sql(db, "group")
  is_weighted <- !is.null(part$role_names$counts)
  sums <- c(
    size = size_sql(db, is_weighted), n_rows = size_sql(db, FALSE),
    n_counted = if (is_weighted) sum_sql(db, write_sql(db, "CASE WHEN [weight] > 0 THEN 1 END"))
  )
  tally <- ask(
    db, "SELECT %s FROM (%s) AS [part] %s", select_sql(db, c(group = group, sums)),
    part_sql(db, part, c(group = part$lazy$group)),
    if (is.null(group)) "" else paste("GROUP BY", group)
  )
  if (!is.null(group)) {
    part$lazy$values <- tally$group
    part$roles$by <- as_collected(tally$group, by)
  }
  n_counted <- tally$n_counted %||% tally$n_rows
  c(part, list(frequencies = tally$size, n_rows = tally$n_rows, n_counted = n_counted))
}

# SQL for a part's counts, which must be such as read_frequencies() takes.
lazy_counts <- function(db, part) {
  name <- part$role_names$counts
  reading <- read_lazy_columns(db, part$lazy$table, name, part$arg)[[1]]
  check_first <- function(condition) {
    from <- paste(table_sql(db, part$lazy$table, name), "WHERE", condition)
    found <- ask_first(db, select_sql(db, reading$sql), from, 1)[[1]]
    if (length(found) > 0) read_frequencies(as_collected(found, reading), name, part$arg, db$call)
  }
  check_first("1 = 1")
  check_first(
    sprintf("%1$s IS NULL OR %1$s < 0 OR %1$s <> %2$s(%1$s) OR %1$s > 1e300", reading$sql, db$whole)
  )
  reading$sql
}

# Selects the `weight`, and the named SQL in `selected`, which reads the columns `names`.
part_sql <- function(db, part, selected, names = NULL) {
  from <- table_sql(db, part$lazy$table, needed_columns(part, names))
  paste("SELECT", select_sql(db, c(selected, weight = part$lazy$weight)), "FROM", from)
}

needed_columns <- function(part, names) {
  c(names, part$role_names$by, part$role_names$counts)
}

# SQL for the number of a row's population, from that of its `group`.
population_sql <- function(db, part, group = part$lazy$group) {
  if (is.null(part$lazy$group)) {
    return(as.character(part$population))
  }
  members <- split(part$lazy$values, part$population)
  tests <- vapply(members, function(values) {
    known <- among_sql(db, group, values[!is.na(values)])
    if (anyNA(values)) sprintf("%s OR %s IS NULL", known, group) else known
  }, "")
  case_sql(tests, names(members))
}

# For each part, the readings of the columns `names`, made alike.
read_lazy_parts <- function(db, parts, names) {
  args <- vapply(parts, `[[`, "", "arg")
  used <- vapply(parts, function(part) {
    sprintf("%s IS NOT NULL AND %s > 0", population_sql(db, part), part$lazy$weight)
  }, "")
  readings <- Map(function(part, own) {
    read_lazy_columns(db, part$lazy$table, names, part$arg, own, needed_columns(part, names))
  }, parts, used)
  aligned <- lapply(seq_along(names), function(i) {
    own <- lapply(readings, `[[`, i)
    align_readings(db, own, names[[i]], args, function(p) {
      table <- table_sql(db, parts[[p]]$lazy$table, needed_columns(parts[[p]], names[[i]]))
      from <- sprintf("%s WHERE %s AND %s IS NOT NULL", table, used[[p]], own[[p]]$sql)
      ask_first(db, select_sql(db, own[[p]]$sql), from, most_recast_values, distinct = TRUE)[[1]]
    })
  })
  lapply(seq_along(parts), function(p) lapply(aligned, `[[`, p))
}

# The source of the columns `names`, with their `readings`. If every value of `by` is a population,
# `unsplit` holds those values in `population`, and `late` is SQL to number them.
lazy_source <- function(populations, names) {
  db <- populations$db
  parts <- populations$parts
  # Reading a column may take a pass, which the screening of columns has often made already.
  if (!all(names %in% db$remembered$names) || is.null(db$remembered$readings)) {
    env_bind(db$remembered, names = names, readings = read_lazy_parts(db, parts, names))
  }
  readings <- lapply(db$remembered$readings, `[`, match(names, db$remembered$names))
  queries <- function(population_of) {
    unlist(Map(function(part, own) {
      values <- set_names(vapply(own, `[[`, "", "sql"), column_aliases(own))
      part_sql(db, part, c(values, population = population_of(part)), names)
    }, parts, readings))
  }
  from <- function(queries, condition) {
    template <- paste("(SELECT * FROM (%s) AS [parts] WHERE", condition, ") AS [source]")
    write_sql(db, template, paste(queries, collapse = " UNION ALL "))
  }
  numbered <- queries(function(part) population_sql(db, part))
  source <- list(
    db = db, from = from(numbered, "[population] IS NOT NULL AND [weight] > 0"), names = names,
    readings = do.call(Map, c(shared_reading, readings)), each_part = numbered,
    sizes = populations$sizes, is_weighted = !is.null(parts[[1]]$role_names$counts)
  )
  if (isFALSE(parts[[1]]$has_other_groups)) {
    source$late <- population_sql(db, parts[[1]], name_sql(db, "population"))
    source$unsplit <- from(queries(function(part) part$lazy$group), "[weight] > 0")
  }
  source
}

# Two tables' numbers need not both be whole, nor their labels of one enumeration.
shared_reading <- function(first, second = first) {
  is_calendar <- inherits(first$like, c("Date", "POSIXct", "difftime"))
  if (!identical(first$like, second$like) && !is_calendar) {
    first$like <- if (is_text_reading(first)) character() else double()
  }
  first["like"]
}

# The first rows of each table.
probe_source <- function(source) {
  db <- source$db
  lapply(source$each_part, function(query) {
    first <- ask_first(db, "*", write_sql(db, "(%s) AS [part]", query), probe_rows)
    vctrs::vec_slice(first, first$weight > 0)
  })
}

# The source's column `i` as lazy_column() has it, with the SQL of its `value` there.
lazy_source_column <- function(source, i) {
  column <- lazy_column(source$readings[[i]], source$names[[i]], "df1", source$db$call)
  c(column, list(value_sql = name_sql(source$db, column_aliases(source$names)[[i]])))
}
