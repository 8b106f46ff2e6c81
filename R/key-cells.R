# The rows of a lazy table that a sample left out, as a few cells with sums.
#
# The database counts all rows by some keys, and the sample's counts are taken away. So the two are
# disjoint, even on an engine that could not draw the same sample twice.

# A *scoring* says how a row's keys are made. Each of its `rules` that holds adds its `points` to
# its `key`. The rules of one `choice` exclude each other, so the database can stop at the first.
new_scoring <- function(rules, points, key, choice = seq_along(key)) {
  list(rules = rules, points = points, key = key, choice = choice)
}

# The cells' `keys`, with the population last, and their `sums`: of 1, and of the first and second
# powers of the role that is `summed`, less its `centre`. `lowest` is that role's least value.
cells_outside_sample <- function(scoring, study, engine, call, summed = NULL, centre = 0) {
  all <- count_cells_lazily(scoring, study, summed, centre)
  part <- study$parts[[1]]
  frame <- part$frame
  frame[study$roles$outcome] <- part$roles["outcome"]
  compiled <- compile_rules(scoring$rules, one_frame(frame, part$arg), engine, call)
  points <- outer(scoring$key, seq_len(max(scoring$key)), `==`) * scoring$points
  keys <- cbind(cpp_sum_votes(compiled, points, engine), part$population)
  cell <- vctrs::vec_match(keys, all$keys)
  if (anyNA(cell)) {
    stop_changed(study$whole$db)
  }
  values <- if (is.null(summed)) 1 else as.double(part$roles[[summed]]) - centre
  sampled <- lapply(0:2, function(power) {
    sum_weights(cell, nrow(all$keys), part$frequencies * values^power)
  })
  sums <- all$sums - do.call(cbind, sampled)
  if (any(sums[, 1] < 0)) {
    stop_changed(study$whole$db)
  }
  is_left <- sums[, 1] > 0
  list(
    keys = all$keys[is_left, , drop = FALSE], sums = sums[is_left, , drop = FALSE],
    summed = summed, centre = centre, lowest = all$lowest
  )
}

count_cells_lazily <- function(scoring, study, summed, centre) {
  source <- study$whole
  db <- source$db
  db$engine$progress("Counting the findings", 0)
  columns_named <- function(names) {
    lapply(match(text_key(names), text_key(source$names)), lazy_source_column, source = source)
  }
  columns <- columns_named(unique(scoring$rules$terms$column))
  holds <- rule_sql(db, scoring$rules, columns, vapply(columns, `[[`, "", "value_sql"))
  points <- number_sql(db, scoring$points)
  keys <- vapply(split(seq_along(holds), scoring$key), function(own) {
    choices <- split(own, scoring$choice[own])
    paste(vapply(choices, function(i) case_sql(holds[i], points[i], 0), ""), collapse = " + ")
  }, "")
  aliases <- c(column_aliases(keys), "population")
  sums <- c(weight = size_sql(db, source$is_weighted))
  x <- "1"
  if (!is.null(summed)) {
    x <- columns_named(study$roles[[summed]])[[1]]$value_sql
    centred <- write_sql(db, "([x] - %s)", number_sql(db, centre))
    terms <- c(
      firsts = centred, seconds = paste(centred, "*", centred),
      unknown = write_sql(db, "CASE WHEN [x] IS NULL THEN 1 ELSE 0 END")
    )
    sums[names(terms)] <- sum_sql(db, paste(name_sql(db, "weight"), "*", terms))
    sums[["lowest"]] <- write_sql(db, "MIN([x])")
  }
  cells <- fetch_rows(source, write_sql(
    db, "SELECT %1$s, %2$s FROM (SELECT %3$s, [population], [weight] FROM %4$s) AS [keyed]
         GROUP BY %1$s",
    toString(name_sql(db, aliases)), select_sql(db, sums),
    select_sql(db, c(double_sql(db, keys), x), c(column_aliases(keys), "x")), source$from
  ))
  check_lazy_sizes(source, cells)
  lowest <- min(as.double(cells$lowest), Inf, na.rm = TRUE)
  is_finite <- all(is.finite(cells$seconds))
  if (identical(summed, "weights") && (any(cells$unknown > 0) || lowest < 0 || !is_finite)) {
    stop_druid(
      "The weights, {.val {study$roles$weights}}, are missing, negative or infinite in some rows.",
      "weights", db$call
    )
  }
  if (!is_finite) {
    stop_endless_outcome(study$roles$outcome, db$call)
  }
  list(
    keys = do.call(cbind, lapply(unname(.subset(cells, aliases)), as.double)), lowest = lowest,
    sums = cbind(cells$weight, cells$firsts %||% cells$weight, cells$seconds %||% cells$weight)
  )
}

# Cells as rows for the core, which uses only the number of a cell's values, their sum and that of
# their squares. One high row, and the rest alike, have the same three.
rows_of_cells <- function(cells) {
  n <- cells$sums[, 1]
  mean <- cells$sums[, 2] / n
  spread <- sqrt(pmax(cells$sums[, 3] / n - mean^2, 0))
  counts <- c(rep(1, length(n)), n - 1)
  values <- cells$centre + c(mean + spread * sqrt(n - 1), mean - spread / sqrt(n - 1))
  values <- pmax(values[counts > 0], if (cells$lowest >= 0) 0 else -Inf)
  keys <- cells$keys[rep(seq_along(n), 2)[counts > 0], , drop = FALSE]
  is_weighted <- identical(cells$summed, "weights") && min(values) < (1 - 1e-4) * max(values)
  list(
    keys = keys[, -ncol(keys), drop = FALSE], population = as.integer(keys[, ncol(keys)]),
    frequencies = counts[counts > 0], values = values,
    weights = if (is_weighted) values / max(values)
  )
}

# `record`, with the sizes of the `rows` that its figures are now of.
record_outside_sample <- function(record, rows, study) {
  weights <- rows$weights %||% 1
  sums <- lapply(0:2, function(power) {
    sum_weights(rows$population, length(record$sizes), rows$frequencies * weights^power)
  })
  record$sample$is_set_aside <- TRUE
  record["weights"] <- list(if (!is.null(rows$weights)) study$roles$weights)
  record$sizes <- sums[[1]]
  record$rows <- as.integer(replace(record$sizes, record$sizes > .Machine$integer.max, NA))
  record$effective_sizes <- signif(sums[[2]]^2 / sums[[3]], stable_digits)
  record$masses <- signif(sums[[2]] / sum(sums[[2]]), stable_digits)
  record
}

# The `rows` with the columns of `frame`, which the core gets in their order.
encode_cell_rows <- function(rows, frame, in_bodies, engine, call, outcomes = NULL) {
  names <- formatC(seq_along(frame), width = 4, flag = "0")
  part <- list(
    frame = vctrs::new_data_frame(set_names(frame, names)), arg = "df1",
    population = rows$population, frequencies = rows$frequencies,
    design = new_design(outcomes, rows$weights)
  )
  columns <- list(names = names, in_bodies = in_bodies, in_heads = in_bodies)
  encode_for_fit(list(parts = list(part)), columns, engine, call)
}
