# Calls `run(search)`, while its rows can still be counted. See BoundSearch in src/bind_search.h.
with_search <- function(populations, columns, settings, engine, call, run) {
  cuts <- search_cuts(columns, settings, populations$sizes)
  start <- function(search) {
    check_cut_kinds(settings$bins, search$schemes, call)
    warn_about_spellings(search$schemes, search$plan$level_rows, populations$sizes)
    run(search)
  }
  if (identical(populations$db$dialect, "spark")) {
    return(with_spark_search(populations, columns, settings, cuts, start))
  }
  encoded <- encode_columns(populations, columns$names, cuts, engine, call)
  start(plan_search(encoded, columns, settings, populations$sizes, engine))
}

search_cuts <- function(columns, settings, sizes) {
  least_rows <- function(name, n_missing) {
    in_heads <- name %in% columns$names[columns$in_heads]
    n_missing <- n_missing * (settings$missing == "omit")
    cpp_least_rows(c(settings, list(sizes = sizes)), n_missing, in_heads)
  }
  new_cuts(cut_in_bins(settings$bins), settings$missing, least_rows = least_rows)
}

plan_search <- function(encoded, columns, settings, sizes, engine) {
  level_rows <- cpp_count_levels(encoded$parts, 2, engine)
  c(encoded, list(plan = search_plan(settings, columns, sizes, level_rows, encoded$schemes)))
}

# All that the core must know besides the rows. A level that merges rare values is given no rows,
# and so is in no rule, but its values count among the `n_values` that the search covers.
search_plan <- function(settings, columns, sizes, level_rows, schemes) {
  n_values <- numeric(length(level_rows))
  has_missing <- logical(length(level_rows))
  for (i in seq_along(level_rows)) {
    n_merged <- max(schemes[[i]]$n_merged, 0)
    if (n_merged > 0) level_rows[[i]][schemes[[i]]$n_values, ] <- 0
    rows <- level_rows[[i]]
    is_used <- rows[, 1] + rows[, 2] > 0
    has_missing[[i]] <- is_used[[length(is_used)]]
    n_values[[i]] <- sum(is_used) - has_missing[[i]] + n_merged
  }
  c(settings, columns, list(
    sizes = sizes, level_rows = level_rows, n_values = n_values, has_missing = has_missing
  ))
}
