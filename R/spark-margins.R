# Counts given rules on Spark without bringing back rows. A rule needs only the *margin* of its own
# columns: the counts at each combination of the levels that the rules tell apart. Rules are counted
# in batches, each on a margin that cannot pass the limit however many rows there are.

# compile_rules(), for count_given() and weigh_given() alone.
compile_to_count <- function(rules, populations, engine, call) {
  db <- populations$db
  is_spread <- identical(db$dialect, "spark") && length(rules$terms$column) > 0
  if (!is_spread || sum(populations$sizes) <= most_spark_rows(call)) {
    return(compile_rules(rules, populations, engine, call))
  }
  compile_margins(rules, populations, most_spark_rows(call), engine, call)
}

compile_margins <- function(rules, populations, most_cells, engine, call) {
  names <- unique(rules$terms$column)
  for (part in populations$parts) find_columns(names, part$frame, part$arg, call)
  source <- lazy_source(populations, names)
  codings <- lapply(seq_along(names), lazy_coding, source = source, literal_cuts(rules), TRUE)
  fetched <- list()
  compile_on <- function(columns) {
    for (known in fetched) if (all(columns %in% known$columns)) return(known$compiled)
    own <- codings
    own[-columns] <- list(list(sql = cast_sql("NULL", source$db$integer)))
    rows <- fetch_rows(source, first_grouping_sql(source, own))
    check_lazy_sizes(source, rows)
    part <- list(
      frame = set_names(rows[seq_along(names)], names), arg = "df1", population = rows$population,
      frequencies = rows$weight
    )
    compiled <- compile_rules(rules, list(parts = list(part), codings = codings), engine, call)
    fetched[[length(fetched) + 1]] <<- list(columns = columns, compiled = compiled)
    compiled
  }
  n_levels <- vapply(codings, function(coding) coding$scheme$n_values + 1, 1)
  fits <- function(columns) 2 * prod(n_levels[columns]) <= most_cells
  first <- if (fits(seq_along(names))) seq_along(names) else 1L
  c(compile_on(first), list(margins = list(compile_on = compile_on, fits = fits)))
}

# `count(compiled, given)`, which returns lists of vectors with an element for each rule.
count_in_margins <- function(compiled, given, count) {
  margins <- compiled$margins
  if (is.null(margins) || length(given$body$length) == 0) {
    return(count(compiled, given))
  }
  uses <- conjoin(given$body, given$head)
  needs <- lapply(split(compiled$column[uses$term], rule_of_use(uses)), unique)
  batches <- list()
  batch_of <- integer(length(needs))
  for (r in order(-lengths(needs))) {
    has_room <- function(columns) {
      all(needs[[r]] %in% columns) || margins$fits(union(columns, needs[[r]]))
    }
    b <- batch_of[[r]] <- Position(has_room, batches, nomatch = length(batches) + 1L)
    batches[[b]] <- union(if (b <= length(batches)) batches[[b]], needs[[r]])
  }
  counted <- lapply(seq_along(batches), function(b) {
    count(margins$compile_on(batches[[b]]), pick_given(given, which(batch_of == b)))
  })
  join <- function(...) if (is.list(..1)) Map(join, ...) else c(...)[order(order(batch_of))]
  do.call(join, counted)
}
