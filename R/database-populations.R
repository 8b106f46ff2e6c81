# read_populations() for lazy tables. The rows stay where they are, behind a *source*: a query with
# the columns `population` (1 or 2), `weight`, and c1, c2 and so on for the columns in use.

# Enough of the first rows to show a column's type, and whether it has many values.
probe_rows <- 2000L

has_lazy_table <- function(df1, df2) {
  (!missing(df1) && is_lazy_table(df1)) || (!missing(df2) && is_lazy_table(df2))
}

lazy_reader <- function(engine) {
  function(...) read_lazy_populations(..., engine = engine)
}

# Its `frames` have no rows. `parts` holds each table's `table`, `by` and `counts`.
read_lazy_populations <- function(df1, df2, by, groups, counts, written, call,
                                  usual_groups = NULL, engine = NULL) {
  check_population_arguments(missing(df1), missing(df2), by, groups, call)
  tables <- if (quo_is_null(by)) list(df1 = df1, df2 = df2) else list(df1 = df1)
  check_one_database(tables, call)
  db <- database_of(df1, engine, call)
  engine$progress("Counting the populations", 0)
  parts <- unname(Map(read_lazy_part, tables, names(tables), MoreArgs = list(db, by, counts)))
  split <- if (quo_is_null(by)) {
    tally <- do.call(rbind, lapply(parts, `[[`, "tally"))
    list(tally = tally, names = population_names(written), population = c("1", "2"))
  } else {
    split_lazy_part(db, parts[[1]], groups, usual_groups)
  }
  check_sizes(split$tally$size, split$names, call)
  rows <- split$tally$n_rows
  list(
    frames = rep_len(lapply(parts, `[[`, "frame"), 2), args = rep_len(names(tables), 2),
    rows = as.integer(replace(rows, rows > .Machine$integer.max, NA)), sizes = split$tally$size,
    names = split$names, by = parts[[1]]$by, db = db, parts = parts, population = split$population,
    late_population = split$late_population
  )
}

check_one_database <- function(tables, call) {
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
}

read_lazy_part <- function(table, arg, db, by, counts) {
  frame <- with_database(db, dplyr::collect(utils::head(dplyr::ungroup(table), 0)))
  part <- list(table = table, arg = arg, frame = as_frame(frame, arg, db$call))
  selections <- Filter(Negate(quo_is_null), list(counts = counts, by = by))
  for (role in names(selections)) {
    position <- select_column(selections[[role]], part$frame, role, db$call)
    part[[role]] <- names(part$frame)[[position]]
    part$frame <- drop_column(part$frame, position)
  }
  if (!is.null(part$counts)) {
    check_lazy_counts(db, part)
  }
  group <- if (!is.null(part$by)) c(grouped_by = name_sql(db, part$by))
  sums <- c(size = "weight", n_rows = "1", n_counted = "CASE WHEN weight > 0 THEN 1 END")
  part$tally <- ask(
    db, "SELECT", toString(c(names(group), select_sql(sum_sql(db, sums), names(sums)))),
    "FROM (", part_sql(db, part, character(), group), ") AS part",
    if (!is.null(group)) "GROUP BY grouped_by"
  )
  if (sum(part$tally$size) == 0) {
    stop_druid(
      "{.arg {arg}} has no rows{if (!is.null(part$counts)) ' with a count above 0'}.",
      "data", db$call
    )
  }
  part
}

check_lazy_counts <- function(db, part) {
  x <- name_sql(db, part$counts)
  from <- table_sql(db, part$table, part$counts)
  check_first <- function(condition) {
    found <- ask(db, "SELECT", x, "FROM", from, condition, "LIMIT 1")
    if (nrow(found) > 0) read_frequencies(found[[1]], part$counts, part$arg, db$call)
  }
  check_first("")
  check_first(sprintf("WHERE %1$s IS NULL OR %1$s < 0 OR %1$s <> ROUND(%1$s) OR %1$s > 1e300", x))
}

# Selects the columns `names` as c1, c2 and so on, the `weight`, and the named SQL in `more`.
part_sql <- function(db, part, names, more = NULL) {
  weight <- if (is.null(part$counts)) "1" else name_sql(db, part$counts)
  selected <- c(set_names(name_sql(db, names), column_aliases(names)), more, weight = weight)
  read <- c(names, part$by, part$counts)
  paste(
    "SELECT", select_sql(selected),
    "FROM", table_sql(db, part$table, if (length(read) > 0) read else colnames(part$table)[[1]])
  )
}

column_aliases <- function(columns) {
  sprintf("c%d", seq_along(columns))
}

split_lazy_part <- function(db, part, groups, usual_groups) {
  tally <- part$tally
  column <- read_column(tally$grouped_by, part$by, "df1", db$call)
  grouping <- read_grouping(column, tally$size)
  groups <- groups %||% usual_among(usual_groups, grouping)
  chosen <- choose_groups(grouping, groups, part$by, db$call)
  report_ungrouped(sum(tally$n_counted[is.na(grouping$group)]), part$by)
  at <- match(chosen, grouping$group)
  values <- if (column$kind == "text") {
    text_sql(db, column$labels[column$values[at]])
  } else {
    number_sql(db, as.double(column$values[at]))
  }
  population_of <- function(name) {
    by <- expr_sql(db, value_expr(db, name, tally$grouped_by, column$kind))
    case_sql(paste(by, "=", values), 1:2)
  }
  list(
    tally = tally[at, ], names = grouping$labels[chosen],
    population = population_of(part$by),
    late_population = if (length(grouping$labels) == 2) population_of("population")
  )
}

# The source of the columns `names`, and a `probe` of their first rows in each table. If `by` has
# just two values, `unsplit` holds them in `population`, and `late` is SQL that numbers them.
lazy_source <- function(populations, names) {
  db <- populations$db
  probe <- lapply(populations$parts, function(part) {
    first <- ask(db, part_sql(db, part, names), "LIMIT", probe_rows)
    vctrs::vec_slice(first[seq_along(names)], first$weight > 0)
  })
  for (i in seq_along(names)) {
    columns <- Map(
      function(frame, arg) read_column(frame[[i]], names[[i]], arg, db$call),
      probe, populations$args
    )
    align_columns(columns, names[[i]], populations$args, db$call)
  }
  from <- function(population, condition) {
    queries <- Map(
      function(part, own) part_sql(db, part, names, c(population = own)),
      populations$parts, population
    )
    parts <- paste(queries, collapse = " UNION ALL ")
    sprintf("(SELECT * FROM (%s) AS parts WHERE %s) AS source", parts, condition)
  }
  source <- list(
    db = db, from = from(populations$population, "population IS NOT NULL AND weight > 0"),
    names = names, sizes = populations$sizes, probe = probe,
    is_weighted = !is.null(populations$parts[[1]]$counts), late = populations$late_population
  )
  if (!is.null(source$late)) {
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
