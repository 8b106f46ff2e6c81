# The rows that key_differences() and rule_ensemble() search: all the distinct ones if they are few
# enough, and otherwise a sample that the database draws.

most_lazy_rows <- function(call) {
  most <- getOption("druid.max_rows", 1e6)
  check_whole(most, 1000, allow_infinite = TRUE, "options(druid.max_rows)", call)
  most
}

# Lazy populations with rows, on the columns `names` and their roles, in the place of their own. If
# those are a sample, `whole` is the source that it was drawn from.
fetch_study_rows <- function(populations, names) {
  roles <- populations$parts[[1]]$role_names
  roles <- unlist(roles[setdiff(names(roles), c("by", "counts"))])
  source <- lazy_source(populations, c(names, unname(roles)))
  # With clusters the sample is all that is shown, so it keeps the populations' proportions.
  rows <- fetch_or_sample(source, is_balanced = !"clusters" %in% names(roles))
  cells <- Map(as_collected, .subset(rows, seq_along(source$names)), source$readings)
  names(cells) <- c(names, names(roles))
  part <- populations$parts[[1]][c("arg", "role_names")]
  populations$parts <- list(c(part, list(
    frame = new_data_frame(cells[seq_along(names)], n = nrow(rows)),
    roles = cells[length(names) + seq_along(roles)], population = rows$population,
    frequencies = rows$weight, groups = populations$names
  )))
  populations$db <- NULL
  if (isTRUE(attr(rows, "is_sample"))) {
    populations$sizes <- sum_weights(rows$population, length(source$sizes), rows$weight)
    populations$rows <- as.integer(populations$sizes)
    populations$whole <- source
  }
  populations
}

# Grouping rows that are nearly all distinct is the dearest query of all. A sample that is itself
# past the limit spares it, so it comes first unless the first rows repeat one another.
fetch_or_sample <- function(source, is_balanced) {
  most <- most_lazy_rows(source$db$call)
  n_distinct <- function(rows) vctrs::vec_unique_count(rows[names(rows) != "weight"])
  is_varied <- function(rows) n_distinct(rows) > nrow(rows) / 2
  sample <- NULL
  draw <- function() fetch_sample(source, sample_shares(source$sizes, 1.05 * most, is_balanced))
  if (sum(source$sizes) > 3 * most && all(vapply(probe_source(source), is_varied, NA))) {
    sample <- draw()
    if (n_distinct(sample) > most) {
      return(sample)
    }
  }
  source$db$engine$progress("Grouping rows", 0)
  grouped <- write_sql(source$db, "(%s) AS [grouped]", first_grouping_sql(source))
  rows <- fetch_rows(source, first_rows_sql(source$db, "*", grouped, most + 1))
  if (nrow(rows) > most) {
    return(sample %||% draw())
  }
  check_lazy_sizes(source, rows)
  rows
}

# The share of each population that gives about `n` rows. None gives more than half of its own. If
# the sample `is_balanced`, they give equal numbers, and the large make up what the small lack.
sample_shares <- function(sizes, n, is_balanced) {
  if (!is_balanced) {
    return(rep(min(n / sum(sizes), 1 / 2), length(sizes)))
  }
  halves <- sort(sizes / 2)
  quotas <- (n - cumsum(halves) + halves) / rev(seq_along(halves))
  pmin(max(quotas) / sizes, 1 / 2)
}

# Each row draws a number from 0 to 1 by its place in the scan: multiples of the golden ratio, which
# spread evenly over any run or cycle of rows. A hash of the cells would take all copies of a row or
# none.
draw_sql <- function(db) {
  prime <- "2147483647"
  draw <- sprintf(db$remainder, paste(sprintf(db$remainder, db$row, prime), "* 1327217885"), prime)
  paste(double_sql(db, draw), "/", prime)
}

# A row that has a count gives its share of that, rounded by its draw.
fetch_sample <- function(source, shares) {
  db <- source$db
  db$engine$progress("Sampling rows", 0)
  share <- case_sql(write_sql(db, "[population] = %d", seq_along(shares)), number_sql(db, shares))
  rows <- fetch_rows(source, write_sql(
    db, "SELECT * FROM (SELECT %s, %s AS [weight], %s AS [draw] FROM %s) AS [drawn]
         WHERE [draw] < [weight] * %s",
    toString(name_sql(db, c(column_aliases(source$names), "population"))),
    double_sql(db, name_sql(db, "weight")), draw_sql(db), source$from, share
  ))
  rows$weight <- pmax(ceiling(rows$weight * shares[rows$population] - rows$draw), 1)
  rows$draw <- NULL
  if (any(tabulate(rows$population, length(shares)) == 0)) {
    stop_druid(
      c(
        "A population has too few rows to be in a sample of the table.",
        i = "Leave it out with {.arg groups}, or raise {.code options(druid.max_rows = )}."
      ),
      "sample", db$call
    )
  }
  structure(rows, is_sample = TRUE)
}

# For read_training(): the `frame` of a lazy `table`, its `weights`, and the size of the `whole`
# table if the frame is a sample. Columns that the formula leaves out are not read.
fetch_training_rows <- function(formula, table, weights, engine, call) {
  db <- database_of(table, engine, call)
  part <- c(read_part(table, "data", list(), db, call), population = 1L)
  roles <- formula_roles(formula, part$frame, call)
  weight <- if (!quo_is_null(weights)) {
    names(part$frame)[select_column(weights, part$frame, "weights", call)]
  }
  names <- unique(c(roles$name, roles$predictors, weight))
  source <- lazy_source(list(db = db, parts = list(part), sizes = part$frequencies), names)
  most <- most_lazy_rows(call)
  rows <- if (source$sizes <= most) {
    fetch_rows(source, paste("SELECT * FROM", source$from))
  } else if (is.null(weight)) {
    fetch_or_sample(source, is_balanced = FALSE)
  } else {
    fetch_sample(source, most / source$sizes)
  }
  frame <- set_names(rep(list(logical(nrow(rows))), length(part$frame)), names(part$frame))
  frame[names] <- Map(function(values, reading) {
    # A model lists the classes of text in sorted order, and those of a factor in its own.
    as_collected(if (is.factor(values)) as.character(values) else values, reading)
  }, .subset(rows, seq_along(names)), source$readings)
  if (any(rows$weight > 1)) {
    class <- c("hardhat_frequency_weights", "hardhat_case_weights")
    weights <- quo(!!vctrs::new_vctr(rows$weight, class = class))
  } else if (!is.null(weight)) {
    weights <- quo(!!sym(weight))
  }
  list(
    frame = new_data_frame(frame), weights = weights,
    whole = if (isTRUE(attr(rows, "is_sample"))) source$sizes
  )
}
