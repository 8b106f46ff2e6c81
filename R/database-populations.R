# What read_populations() does for lazy tables. The rows stay where they are, behind a *source*: a
# query with the columns `population`, `weight`, and c1, c2 and so on for the columns in use.

# Enough of the first rows to show a column's type, and whether it has many values.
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
# the `n_rows` that it stands for, of which `n_counted` have a count above 0.
tally_lazy_part <- function(db, part, table) {
  part$lazy <- table
  if (!is.null(part$role_names$counts)) {
    check_lazy_counts(db, part)
  }
  group <- if (!is.null(part$role_names$by)) c(grouped_by = name_sql(db, part$role_names$by))
  sums <- c(size = "weight", n_rows = "1", n_counted = "CASE WHEN weight > 0 THEN 1 END")
  tally <- ask(
    db, "SELECT", toString(c(names(group), select_sql(sum_sql(db, sums), names(sums)))),
    "FROM (", part_sql(db, part, character(), group), ") AS part",
    if (!is.null(group)) "GROUP BY grouped_by"
  )
  part$roles$by <- tally$grouped_by
  c(part, list(frequencies = tally$size, n_rows = tally$n_rows, n_counted = tally$n_counted))
}

check_lazy_counts <- function(db, part) {
  name <- part$role_names$counts
  x <- name_sql(db, name)
  from <- table_sql(db, part$lazy, name)
  check_first <- function(condition) {
    found <- ask(db, "SELECT", x, "FROM", from, condition, "LIMIT 1")
    if (nrow(found) > 0) read_frequencies(found[[1]], name, part$arg, db$call)
  }
  check_first("")
  check_first(sprintf("WHERE %1$s IS NULL OR %1$s < 0 OR %1$s <> ROUND(%1$s) OR %1$s > 1e300", x))
}

# Selects the columns `names` as c1, c2 and so on, the `weight`, and the named SQL in `more`.
part_sql <- function(db, part, names, more = NULL) {
  weight <- if (is.null(part$role_names$counts)) "1" else name_sql(db, part$role_names$counts)
  selected <- c(set_names(name_sql(db, names), column_aliases(names)), more, weight = weight)
  read <- c(names, part$role_names$by, part$role_names$counts)
  paste(
    "SELECT", select_sql(selected),
    "FROM", table_sql(db, part$lazy, if (length(read) > 0) read else colnames(part$lazy)[[1]])
  )
}

column_aliases <- function(columns) {
  sprintf("c%d", seq_along(columns))
}

# SQL for the number of the population that the column `name` gives, which holds the values of `by`.
population_sql <- function(db, part, name) {
  column <- read_column(part$roles$by, name, part$arg, db$call)
  grouped <- which(!is.na(part$population))
  values <- column$values[grouped]
  is_text <- column$kind == "text"
  values <- if (is_text) text_sql(db, column$labels[values]) else number_sql(db, as.double(values))
  by <- expr_sql(db, value_expr(db, name, part$roles$by, column$kind))
  case_sql(paste(by, "=", values), part$population[grouped])
}

# The source of the columns `names`, and a `probe` of their first rows in each table. If every value
# of `by` is a population, `unsplit` holds them in `population`, and `late` is SQL to number them.
lazy_source <- function(populations, names) {
  db <- populations$db
  probe <- lapply(populations$parts, function(part) {
    first <- ask(db, part_sql(db, part, names), "LIMIT", probe_rows)
    vctrs::vec_slice(first[seq_along(names)], first$weight > 0)
  })
  args <- vapply(populations$parts, `[[`, "", "arg")
  for (i in seq_along(names)) {
    read <- function(frame, arg) read_column(frame[[i]], names[[i]], arg, db$call)
    align_columns(Map(read, probe, args), names[[i]], args, db$call)
  }
  from <- function(population, condition) {
    queries <- Map(
      function(part, own) part_sql(db, part, names, c(population = own)),
      populations$parts, population
    )
    parts <- paste(queries, collapse = " UNION ALL ")
    sprintf("(SELECT * FROM (%s) AS parts WHERE %s) AS source", parts, condition)
  }
  part <- populations$parts[[1]]
  population <- if (is.null(populations$by)) 1:2 else population_sql(db, part, populations$by)
  source <- list(
    db = db, from = from(population, "population IS NOT NULL AND weight > 0"), names = names,
    sizes = populations$sizes, probe = probe, is_weighted = !is.null(part$role_names$counts)
  )
  if (isFALSE(part$has_other_groups)) {
    source$late <- population_sql(db, part, "population")
    source$unsplit <- from(name_sql(db, populations$by), "weight > 0")
  }
  source
}

# What is needed to compare the source's column `i` in SQL: its `kind`, its `value`, and `cells`, a
# few of those that are known.
lazy_column <- function(source, i) {
  db <- source$db
  alias <- column_aliases(source$names)[[i]]
  known <- paste("FROM", source$from, "WHERE", alias, "IS NOT NULL")
  cells <- ask(db, "SELECT", alias, known, "LIMIT", probe_rows)[[1]]
  # One integer past 2^53 makes the column text, and SQLite's drivers type each result afresh.
  if (inherits(cells, "integer64") || (db$dialect == "sqlite" && is.integer(cells))) {
    largest <- ask(db, sprintf("SELECT MIN(%1$s) AS low, MAX(%1$s) AS high", alias), known)
    cells <- bind_cells(c(list(cells), unname(largest)))
  }
  column <- read_column(cells, source$names[[i]], "df1", db$call)
  column$value <- expr_sql(db, value_expr(db, alias, cells, column$kind))
  c(column, list(cells = cells, alias = alias, known = known, name = source$names[[i]]))
}

# Whether SQL's `value` is the number that the driver gives R. It is not if the driver rounds times,
# or reads them in a zone of its own.
has_same_numbers <- function(db, column) {
  selected <- select_sql(c(cell = column$alias, number = column$value))
  both <- ask(db, "SELECT", selected, column$known, "LIMIT", probe_rows)
  driven <- as.double(read_column(both[[1]], column$name, "df1", db$call)$values)
  identical(replace(driven, is.na(driven), NA), as.double(both$number))
}
