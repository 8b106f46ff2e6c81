# A *study* is populations with the `columns` to compare, whose parts each have a `design` (see
# R/fit-input.R). It may have an `outcome`, and says how many clusters each population has.
read_study <- function(populations, columns, call) {
  if (!is.null(populations$db)) {
    populations <- fetch_study_rows(populations, columns$names)
  }
  study <- c(populations, list(columns = columns, roles = populations$parts[[1]]$role_names))
  study$variable_labels <- variable_labels(study)
  if (!is.null(study$roles$outcome)) {
    study <- drop_missing_outcomes(study, call)
    study$outcome <- read_key_outcome(study, call)
  }
  weights <- read_study_weights(study, call)
  clusters <- read_clusters(study, call)
  for (p in seq_along(study$parts)) {
    study$parts[[p]]$design <- new_design(study$outcome$values[[p]], weights[[p]], clusters[[p]])
  }
  study$effective_sizes <- study$sizes
  study$masses <- study$sizes
  if (!is.null(weights)) {
    study$masses <- sum_by_population(study, weights)
    study$effective_sizes <- study$masses^2 / sum_by_population(study, lapply(weights, `^`, 2))
  }
  if (!is.null(clusters)) {
    study$n_clusters <- max(unlist(clusters))
    study$cluster_counts <- count_clusters(study, clusters, call)
  }
  study
}

encode_study <- function(study, engine, call) {
  columns <- study$columns
  outcome <- study$roles$outcome
  if (!is.null(outcome)) {
    columns <- Map(c, columns[c("names", "in_bodies", "in_heads")], list(outcome, FALSE, FALSE))
    for (p in seq_along(study$parts)) {
      study$parts[[p]]$frame[[outcome]] <- study$parts[[p]]$roles$outcome
    }
  }
  encoded <- encode_for_fit(study, columns, engine, call, last = outcome)
  is_text <- vapply(encoded$schemes, function(scheme) scheme$kind == "text", NA)
  if (any(is_text)) {
    text <- pick_encoded(encoded, is_text)
    warn_about_spellings(text$schemes, cpp_count_levels(text$parts, length(study$names), engine))
  }
  encoded
}

variable_labels <- function(study) {
  part <- study$parts[[1]]
  named <- set_names(part$roles, unlist(part$role_names[names(part$roles)]))
  labels <- lapply(c(part$frame, named), attr, "label", exact = TRUE)
  labels <- unlist(labels[vapply(labels, is_string, NA)])
  labels <- labels[nzchar(labels)]
  if (is_duration(outcome <- part$roles$outcome)) {
    name <- part$role_names$outcome
    words <- c(labels[names(labels) == name], name)[[1]]
    labels[name] <- sprintf("%s (%s)", words, duration_units(outcome))
  }
  labels
}

# A role's column in each part, as the encoder reads it.
read_role <- function(study, role, call) {
  name <- study$roles[[role]]
  args <- vapply(study$parts, `[[`, "", "arg")
  columns <- lapply(study$parts, function(part) {
    read_column(part$roles[[role]], name, part$arg, call)
  })
  columns <- align_columns(columns, name, args, call)
  lapply(columns, as_number_column, columns[[1]]$units)
}

# Labels as text, and all else as plain numbers.
plain_values <- function(column) {
  if (column$kind == "text") column$keys[column$values] else as.double(column$values)
}

# `values` has a number for each row of each part.
sum_by_population <- function(study, values) {
  Reduce(`+`, Map(function(part, own) {
    population <- rep_len(part$population, length(own))
    sum_weights(population, length(study$names), own * (part$frequencies %||% 1))
  }, study$parts, values))
}

count_rows_where <- function(study, is_counted) {
  sum(sum_by_population(study, is_counted))
}

read_study_weights <- function(study, call) {
  name <- study$roles$weights
  if (is.null(name)) {
    return(NULL)
  }
  refuse <- function(problem, ...) {
    stop_druid(
      c(paste("The weights, {.val {name}},", problem), ...), "weights", call,
      .envir = parent.frame()
    )
  }
  columns <- read_role(study, "weights", call)
  if (columns[[1]]$kind != "number" && !all(vapply(columns, is_blank, NA))) {
    refuse("must be numbers, not {describe_kind(columns[[1]]$kind)}.")
  }
  weights <- lapply(columns, plain_values)
  n <- count_rows_where(study, lapply(weights, is.na))
  if (n > 0) {
    refuse(
      "are missing in {count_of(n, 'row')}.", i = "Give those rows a weight, or leave them out."
    )
  }
  n <- count_rows_where(study, lapply(weights, function(x) x < 0 | x == Inf))
  if (n > 0) {
    refuse("are negative or infinite in {count_of(n, 'row')}.")
  }
  is_empty <- sum_by_population(study, weights) == 0
  if (any(is_empty)) {
    refuse("are all 0 in {.val {study$names[is_empty]}}.")
  }
  n <- count_rows_where(study, lapply(weights, `==`, 0))
  if (n > 0) {
    inform_druid(
      "{.val {name}} is 0 in {count_of(n, 'row')}, which add nothing to any share.", "zero_weight"
    )
  }
  ends <- range(unlist(lapply(weights, range)))
  if (ends[[1]] < ends[[2]]) lapply(weights, `/`, ends[[2]])
}

# Each row's cluster, numbered in the order of their labels.
read_clusters <- function(study, call) {
  name <- study$roles$clusters
  if (is.null(name)) {
    return(NULL)
  }
  values <- lapply(read_role(study, "clusters", call), plain_values)
  n <- count_rows_where(study, lapply(values, is.na))
  if (n > 0) {
    stop_druid(
      c(
        "The clusters, {.val {name}}, are missing in {count_of(n, 'row')}.",
        i = "Give each of those rows a cluster, its own if it stands alone, or leave them out."
      ),
      "clusters", call
    )
  }
  distinct <- unique(unlist(values))
  keys <- if (is.character(distinct)) enc2utf8(distinct) else distinct
  lapply(values, match, distinct[order(keys, method = "radix")])
}

count_clusters <- function(study, clusters, call) {
  n <- length(study$names)
  pairs <- unlist(
    Map(function(part, own) unique((own - 1) * n + part$population - 1), study$parts, clusters)
  )
  counts <- tabulate(pairs %% n + 1, n)
  if (any(counts < 2)) {
    stop_druid(
      c(
        "All the rows of {.val {study$names[counts < 2]}} are in one cluster of
         {.val {study$roles$clusters}}.",
        i = "A difference between populations cannot be told from one between clusters unless each
             population has several."
      ),
      "clusters", call
    )
  }
  counts
}
