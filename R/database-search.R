# druid() on lazy tables: what cpp_search_tables() `found`, the columns' `schemes`, and the `plan`.
search_database <- function(populations, roles, settings) {
  source <- lazy_source(populations, roles$names)
  code_column <- function(i) search_coding(source, i, settings, roles$in_heads[[i]])
  if (source$db$dialect == "spark") {
    return(search_spark(source, populations, roles, settings, code_column))
  }
  search_distinct_rows(fetch_distinct_rows(source, code_column), populations, roles, settings)
}

search_distinct_rows <- function(fetched, populations, roles, settings) {
  db <- populations$db
  codings <- fetched$codings
  populations <- with_distinct_rows(populations, fetched$rows, roles$names)
  is_coded <- vapply(codings, function(coding) !is.null(coding$sql), NA)
  encoded <- encode_populations(
    populations, roles$names[!is_coded], settings$bins, settings$missing, db$engine, db$call
  )
  schemes <- lapply(codings, `[[`, "scheme")
  schemes[!is_coded] <- encoded$schemes
  tables <- Map(function(table, frame) {
    columns <- vector("list", length(codings))
    columns[!is_coded] <- table$columns
    columns[is_coded] <- Map(encode_codes, .subset(frame, is_coded), schemes[is_coded])
    table$columns <- columns
    table
  }, encoded$tables, populations$frames)
  level_rows <- cpp_count_levels(tables, db$engine)
  plan <- coded_plan(level_rows, schemes, codings, populations, roles, settings)
  list(found = cpp_search_tables(tables, plan, db$engine), schemes = schemes, plan = plan)
}

encode_codes <- function(codes, scheme) {
  slot_levels <- c(seq_len(scheme$n_values), scheme$missing_level)
  encoded_column(as.integer(codes), slot_levels, sum(!is.na(slot_levels)))
}

# search_plan(), where a level that merges rare values has no rows, and so is in no rule.
coded_plan <- function(level_rows, schemes, codings, populations, roles, settings) {
  n_merged <- vapply(codings, function(coding) coding$n_merged %||% 0, 1)
  for (i in seq_along(codings)) {
    rows <- level_rows[[i]][seq_len(schemes[[i]]$n_values), , drop = FALSE]
    if (!is.null(codings[[i]]$sql) && !codings[[i]]$agrees_with(rows)) {
      stop_changed(populations$db)
    }
    level_rows[[i]][if (n_merged[[i]] > 0) nrow(rows), ] <- 0
  }
  warn_about_spellings(schemes, level_rows)
  plan <- search_plan(settings, roles, populations$sizes, level_rows)
  plan$n_values <- plan$n_values + n_merged
  plan
}

# A coding (see R/database-rows.R) whose codes are the levels of its `scheme`. `agrees_with(rows)`
# checks the rows at each level against what earlier queries saw.
search_coding <- function(source, i, settings, in_heads, must_code = FALSE) {
  db <- source$db
  column <- lazy_column(source, i)
  scheme_of <- function(column, distribution = NULL) {
    column_scheme(
      list(column), column$name, settings$missing == "level", settings$bins, distribution, db$call
    )
  }
  if (column$kind == "text") {
    common <- common_labels(source, column, settings, in_heads)
    most_cases <- 1000
    if (!must_code && length(common$labels) > most_cases && !may_collate_together(common$labels)) {
      return(list())
    }
    column$labels <- c(common$labels, if (common$n_merged > 0) other_label(common$labels))
    return(list(
      sql = label_code_sql(db, column$value, common$labels), scheme = scheme_of(column),
      n_merged = common$n_merged, agrees_with = function(rows) identical(c(rows), c(common$rows))
    ))
  }
  if (!must_code && !has_same_numbers(db, column)) {
    return(list())
  }
  distribution <- lazy_distribution(source, column$value)
  scheme <- scheme_of(column, distribution)
  slots <- if (column$kind == "logical") discrete_scheme(c(0, 1)) else scheme
  code <- slot_code_sql(db, column$value, slots$points, slots$slot_levels)
  list(
    sql = sprintf("CAST(%s AS INTEGER)", code),
    scheme = scheme, agrees_with = function(rows) sum(rows) == distribution$total
  )
}

other_label <- function(labels) {
  make.unique(c(labels, "(other)"))[[length(labels) + 1]]
}

# The `labels` that may be common enough for a rule, the number of others, and the `rows` of each
# population at each label and then at all the others.
common_labels <- function(source, column, settings, in_heads) {
  db <- source$db
  tally <- paste(
    "FROM (SELECT", column$value, "AS label,", sizes_sql(db), column$known, "GROUP BY 1) AS tally"
  )
  sums <- select_sql(sum_sql(db, c("n1", "n2", 1)), c("known1", "known2", "n_labels"))
  totals <- unlist(ask(db, "SELECT", sums, tally))
  known <- unname(totals[1:2])
  # A little below the bounds of Vocabulary in src/mine/vocabulary.h, which has the last word.
  least <- floor(settings$min_support * source$sizes)
  if (in_heads) {
    n_missing <- if (settings$missing == "omit") source$sizes - known else 0
    least <- floor(settings$min_confidence * (least - n_missing))
  }
  # summary() lists differences in values down to 1%, whatever the thresholds.
  least <- pmin(least, floor(known / 100))
  common <- ask(
    db, "SELECT label, n1, n2", tally,
    "WHERE", paste0("n", 1:2, " >= ", number_sql(db, pmax(least, 1)), collapse = " OR ")
  )
  n_merged <- totals[[3]] - nrow(common)
  rows <- cbind(as.double(common$n1), as.double(common$n2))
  list(
    labels = read_labels(common$label, column$name, "df1", db$call), n_merged = n_merged,
    rows = rbind(rows, if (n_merged > 0) known - colSums(rows))
  )
}
