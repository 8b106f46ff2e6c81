# What encode_columns() does for lazy tables: the database works out the levels that the `cuts` ask
# for, and sends the distinct rows as one part. Roles besides `by` and `counts` come as they are.
# There are no `parts` if `fetch()` leaves the rows where they are.
fetch_coded <- function(populations, names, cuts, fetch = fetch_rows) {
  for (part in populations$parts) find_columns(names, part$frame, part$arg, populations$db$call)
  carried <- part$role_names[setdiff(names(part$role_names), c("by", "counts"))]
  source <- lazy_source(populations, c(names, unlist(carried, use.names = FALSE)))
  code_column <- function(i) if (i <= length(names)) lazy_coding(source, i, cuts) else list()
  fetched <- fetch_distinct_rows(source, code_column, fetch)
  rows <- fetched$rows
  if (is.null(rows)) {
    return(list(source = source, codings = fetched$codings))
  }
  for (i in which(lengths(fetched$codings) > 0)) {
    count_codes(source, fetched$codings[[i]], rows[[i]], rows$population, rows$weight)
  }
  part <- list(
    frame = new_data_frame(set_names(.subset(rows, seq_along(names)), names), nrow(rows)),
    arg = "df1", population = rows$population, frequencies = rows$weight,
    roles = set_names(.subset(rows, length(names) + seq_along(carried)), names2(carried))
  )
  list(parts = list(part), codings = fetched$codings)
}

# A coding (see R/database-rows.R) whose codes are the levels of its `scheme`. `agrees_with(rows)`
# checks the rows at each level against what earlier queries saw.
lazy_coding <- function(source, i, cuts, must_code = FALSE) {
  db <- source$db
  column <- lazy_source_column(source, i)
  if (column$kind == "text") {
    return(label_coding(source, column, cuts, must_code))
  }
  # The queries for a distribution run only if the cuts look at it.
  seen <- NULL
  scheme <- column_scheme(
    list(column), column$name, cuts, seen <- lazy_distribution(source, column$value_sql), db$call
  )
  slots <- if (column$kind == "logical") list(points = 0.5, slot_levels = c(1L, 2L, 2L)) else scheme
  code <- slot_code_sql(db, column$value_sql, slots$points, slots$slot_levels)
  list(
    sql = cast_sql(code, db$integer), scheme = scheme,
    agrees_with = function(rows) is.null(seen) || sum(rows) == seen$total()
  )
}

# The last level stands for the `n_merged` labels that the cuts have no use for.
label_coding <- function(source, column, cuts, must_code) {
  db <- source$db
  kept <- list(labels = as.character(cuts$literals(column$name, "text")), n_merged = Inf)
  if (!is.null(cuts$least_rows)) {
    kept <- common_labels(source, column, kept$labels, cuts$least_rows)
    most_cases <- 1000
    if (!must_code && length(kept$labels) > most_cases) {
      return(list())
    }
  }
  column$labels <- make.unique(c(kept$labels, if (kept$n_merged > 0) "(other)"))
  column$keys <- text_key(column$labels)
  cuts$labels <- all_labels
  cases <- compare_sql(db, column$value_sql, "=", kept$labels)
  list(
    sql = case_sql(
      c(paste(column$value_sql, "IS NULL"), cases), c("NULL", seq_along(cases)), length(cases) + 1L
    ),
    scheme = c(column_scheme(list(column), column$name, cuts, NULL, db$call), kept["n_merged"]),
    agrees_with = function(rows) is.null(kept$rows) || identical(c(rows), c(kept$rows))
  )
}

# The sorted `labels` that are `named` or common enough, the number of others, and the `rows` of
# each population at each label and then at all the others.
common_labels <- function(source, column, named, least_rows) {
  db <- source$db
  sizes <- paste0("n", seq_along(source$sizes))
  tally <- write_sql(
    db, "(SELECT %1$s AS [label], %2$s FROM %3$s WHERE %1$s IS NOT NULL GROUP BY %1$s) AS [tally]",
    column$value_sql, sizes_sql(db, length(sizes)), source$from
  )
  sums <- c(size_sql(db, FALSE), sum_sql(db, name_sql(db, sizes)))
  totals <- ask(db, "SELECT %s FROM %s", select_sql(db, sums, c("n_labels", sizes)), tally)
  known <- unlist(totals[-1], use.names = FALSE)
  least <- rep_len(least_rows(column$name, source$sizes - known), length(sizes))
  wanted <- c(
    compare_sql(db, name_sql(db, sizes), ">=", least), among_sql(db, name_sql(db, "label"), named)
  )
  common <- ask(db, "SELECT * FROM %s WHERE %s", tally, paste(wanted, collapse = " OR "))
  labels <- read_labels(common$label, column$name, "df1", db$call)
  sorted <- order(text_key(labels), method = "radix")
  rows <- matrix(as.double(unlist(common[sorted, -1])), ncol = length(sizes))
  n_merged <- totals$n_labels - length(labels)
  list(
    labels = labels[sorted], n_merged = n_merged,
    rows = rbind(rows, if (n_merged > 0) known - colSums(rows))
  )
}

# SQL for the level of a number's slot.
slot_code_sql <- function(db, value, points, slot_levels) {
  below <- compare_sql(db, value, rep(c("<", "<="), length(points)), rep(points, each = 2))
  tests <- c(below, paste(value, "IS NOT NULL"))
  codes <- ifelse(is.na(slot_levels), "NULL", slot_levels)
  is_last <- c(codes[-1] != codes[-length(codes)], TRUE)
  case_sql(tests[is_last], codes[is_last])
}

encode_codes <- function(codes, scheme) {
  column <- list(kind = scheme$kind, values = as.integer(codes), labels = scheme$labels)
  encode_slots(column, seq_len(scheme$n_values), scheme, points = NULL)
}

# The rows at each level of a coded column, which must be those that its coding expects.
count_codes <- function(source, coding, codes, population, weights) {
  part <- encoded_part(list(encode_codes(codes, coding$scheme)), length(codes), population, weights)
  rows <- cpp_count_levels(list(part), length(source$sizes), source$db$engine)[[1]]
  if (!coding$agrees_with(rows[seq_len(coding$scheme$n_values), , drop = FALSE])) {
    stop_changed(source$db)
  }
  rows
}
