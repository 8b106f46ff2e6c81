# What the figures that given rules came with say about the rows that they are now counted in.

# What is needed to compare with the figures that `rules` has, or NULL if it has none.
count_figures <- function(rules, compiled, given, engine) {
  if (is.numeric(rules[["hits1"]]) || is.numeric(rules[["confidence1"]])) {
    count_given(compiled, given, engine)
  } else if (is.numeric(rules[["p_value"]])) {
    weigh_given(compiled, given, 1, engine)$evidence
  }
}

# Which of a record's populations each of the present two is. Two frames go by their order, unless
# they are the record's, by name.
places_in <- function(record, populations) {
  at <- match(populations$names, record$populations)
  is_named <- is.null(populations$by) == is.null(record$by) && !anyNA(at)
  are_others <- !is.null(populations$by) && identical(populations$by, record$by)
  if (is_named) at else if (are_others || length(record$populations) > 2) c(NA, NA) else 1:2
}

# Whether a table with no record was found with `missing = "level"`. Every row of a body was then a
# case, so cases and support are in one proportion.
was_missing_a_level <- function(rules, given, counted) {
  figures <- lapply(
    c("cases1", "cases2", "support1", "support2"), function(name) .subset2(rules, name)
  )
  if (is.null(counted) || !all(vapply(figures, is.numeric, NA))) {
    return(FALSE)
  }
  is_proportional <- function(cases, support) {
    sizes <- (cases / support)[which(support > 0)]
    all(abs(sizes - sizes[1]) < 1e-9 * sizes[1], na.rm = TRUE)
  }
  has_unknown <- any(counted$cases1 < counted$rows1, counted$cases2 < counted$rows2)
  if (!has_unknown || !is_proportional(figures[[1]], figures[[3]]) ||
        !is_proportional(figures[[2]], figures[[4]])) {
    return(FALSE)
  }
  totals <- figures[[1]] + figures[[2]]
  terms <- drop_unused_terms(conjoin(given$body, given$head))$terms
  if (any(terms$operator == "is.na") || isTRUE(all(totals == counted$rows1 + counted$rows2))) {
    return(TRUE)
  }
  if (!isTRUE(all(totals == counted$cases1 + counted$cases2))) {
    inform_druid(
      c(
        "{.arg rules} does not record {.arg missing}, so rows with a missing head are not cases.",
        i = "If it was found with {.code missing = \"level\"}, give that."
      ),
      "missing"
    )
  }
  FALSE
}

# What an evaluation remembers of the search behind it, to know that search's rows later on.
mined_figures <- function(rules, record) {
  if (is.null(record) || record$origin == "evaluation") {
    return(record$mined)
  }
  figures <- grep("^(body|head|p_(value|adjusted|body)|(cases|hits|support)[0-9]+)$", names(rules))
  kept <- c(
    "origin", "populations", "by", "sizes", "n_tests", "corrections", "corrected_for", "outcome"
  )
  list(rules = .subset(rules, figures), record = record[intersect(kept, names(record))])
}

# If `rules`, or the search behind it, was counted in these very rows: those `rules` and their
# `record`, and for each whether it `is_same`, and whether it is so with the populations
# `is_swapped`.
earlier_count <- function(rules, record, counted, populations) {
  if (is.null(counted) || nrow(rules) == 0) {
    return(NULL)
  }
  sources <- list(list(rules = as.list(rules), record = record))
  if (!is.null(mined <- record$mined)) {
    mined$rules <- lapply(mined$rules, `[`, match_rules(rules, mined$rules))
    sources <- c(list(mined), sources)
  }
  for (source in sources) {
    at <- if (length(source$record$populations) > 2) places_in(source$record, populations) else 1:2
    straight <- has_same_figures(source$rules, at, counted, populations$sizes)
    is_same <- straight | has_same_figures(source$rules, rev(at), counted, populations$sizes)
    if (is.numeric(source$rules[["p_adjusted"]]) && any(is_same %in% TRUE) &&
          all(is_same, na.rm = TRUE)) {
      return(
        c(source, list(is_same = is_same %in% TRUE, is_swapped = (is_same & !straight) %in% TRUE))
      )
    }
  }
  NULL
}

# For each rule, whether its figures in the populations `at` are those `counted`, or NA if it has
# none. Either way of counting missing heads will do.
has_same_figures <- function(rules, at, counted, sizes) {
  if (!is.null(counted$log_p)) {
    return(abs(rules[["p_value"]] - exp(counted$log_p)) <= 1e-9 * exp(counted$log_p))
  }
  Reduce(`&`, lapply(1:2, function(p) {
    now <- function(name) counted[[paste0(name, p)]]
    agrees <- function(name, value) {
      then <- rules[[paste0(name, at[[p]])]]
      if (is.numeric(then)) abs(then - value) <= 1e-12 * value
    }
    has_rows <- function(rows) {
      agrees("cases", rows) %||% agrees("confidence", now("hits") / rows) %||% NA
    }
    has_support <- (agrees("support", now("rows") / sizes[[p]]) %||% FALSE) &
      is.numeric(rules[["hits1"]])
    (agrees("hits", now("hits")) %||% TRUE) &
      (has_rows(now("cases")) | has_rows(now("rows")) | has_support)
  }))
}

# The `corrections` for rules that have an earlier_count(), or none, and what they are
# `corrected_for`.
inherited_correction <- function(earlier, given) {
  n <- length(given$body$length)
  if (is.null(earlier)) {
    return(list(corrections = max(n, 1), corrected_for = "given"))
  }
  if (!is.null(earlier$record$corrections)) {
    return(earlier$record[c("corrections", "corrected_for")])
  }
  # Each p-value and its adjusted one show the factor, or a lower bound on it if that is 1.
  length <- tabulate(split_conditions(given$body)$rule, n)
  p_value <- earlier$rules[["p_value"]] %||% NA
  factors <- signif(earlier$rules$p_adjusted / replace(p_value, p_value < 1e-300, NA), 10)
  is_exact <- (earlier$rules$p_adjusted < 1 & !is.na(factors)) %in% TRUE
  corrections <- vapply(0:max(length), function(own) {
    exact <- factors[is_exact & length == own]
    if (length(exact) > 0) max(exact, 1) else max(factors, n, na.rm = TRUE)
  }, 1)
  list(corrections = corrections, corrected_for = if (is.null(earlier$record)) "earlier" else "key")
}

# Where the factors were only inferred, the p-values that the rules came with stand. A file's
# `p_body` may be that of an older test, so it is only a floor.
keep_earlier_p <- function(columns, earlier) {
  corrected_for <- earlier$record$corrected_for %||% "earlier"
  if (is.null(earlier) || corrected_for %in% c("search", "given")) {
    return(columns)
  }
  same <- which(earlier$is_same & !is.na(earlier$rules$p_adjusted))
  columns$p_adjusted[same] <- earlier$rules$p_adjusted[same]
  if (is.numeric(earlier$rules[["p_body"]])) {
    p_body <- earlier$rules$p_body[same]
    columns$p_body[same] <- if (is.null(earlier$record)) {
      pmax(p_body, columns$p_body[same])
    } else {
      p_body
    }
  }
  columns
}
