# The result of key_differences(). Its record holds the `details` of each finding, of which the
# table shows some, so that any choice of its rows can still be printed and plotted.

# Sums over rows in another order differ in their last digits.
stable_digits <- 10

key_record <- function(study, options, schemes, coverage, columns) {
  used <- c(study$columns$names, unlist(study$roles))
  labels <- study$variable_labels
  record <- rule_record("key", study, exp(coverage$least_price), schemes, c(
    options,
    list(
      missing = "omit",
      sample = if (!is.null(study$whole)) list(sizes = study$sizes, of = sum(study$whole$sizes)),
      has_more = coverage$has_more,
      crosses_all_pairs = coverage$crosses_all_pairs,
      n_searched = if (!is.na(coverage$n_searched)) coverage$n_searched,
      outcome = study$outcome[c("name", "loss")],
      n_missing_outcomes = study$n_missing,
      weights = if (!is.null(study$parts[[1]]$design$weights)) study$roles$weights,
      clusters = study$roles$clusters,
      n_clusters = study$n_clusters,
      cluster_counts = study$cluster_counts,
      effective_sizes = signif(study$effective_sizes, stable_digits),
      masses = signif(study$masses / sum(study$masses), stable_digits),
      variable_labels = labels[names(labels) %in% used],
      column_figures = columns[names(columns) != "position"]
    )
  ))
  record$value_labels <- record$value_labels[order(match(names(record$value_labels), used))]
  record
}

finding_details <- function(found, schemes, names) {
  lapply(seq_along(found$figures), function(i) {
    own <- found$figures[[i]]
    text <- found_rule_text(own$rules, schemes, names)
    evidence <- found$evidence[i, ]
    c(counted_details(own), list(
      body = text[[1]], head = text[[2]], length = own$rules$length[[1]],
      bins = text[-(1:2)], bins_inside = own$bins_inside, bins_outside = own$bins_outside,
      log_p = evidence[[1]], log_p_adjusted = evidence[[2]], log_p_body = evidence[[3]],
      price = evidence[[4]]
    ))
  })
}

counted_details <- function(figures) {
  shares <- lapply(figures[c("support", "inside", "outside")], function(matrix) {
    colnames(matrix) <- c("cases", "hits", "mass", "value", "error")
    matrix[, 3:5] <- signif(matrix[, 3:5], 14)
    matrix
  })
  list(
    support = shares$support[, "value"], rows = shares$support[, "hits"], inside = shares$inside,
    outside = shares$outside, log_p_fisher = figures$log_p_fisher
  )
}

# The details of the overall gap and of the segments, with the effects that the core `found`.
with_effects <- function(details, found) {
  lapply(seq_along(details), function(i) {
    estimates <- rbind(found$raw[i, ], found$adjusted[i, ], found$elsewhere[i, ])
    dimnames(estimates) <- list(c("raw", "adjusted", "elsewhere"), c("value", "error", "degrees"))
    # Wald's test agrees with the interval that is shown. Where there is none, the core has tested.
    t <- -abs(estimates[1:2, "value"]) / estimates[1:2, "error"]
    wald <- log(2) + stats::pt(t, estimates[1:2, "degrees"], log.p = TRUE)
    evidence <- found$evidence[i, ]
    log_p <- ifelse(is.na(evidence[c(1, 5)]), wald, evidence[c(1, 5)])
    utils::modifyList(details[[i]], list(
      estimates = signif(estimates, stable_digits), log_adjusted = estimates[["adjusted", "value"]],
      log_p = log_p[[1]], log_p_adjusted = if (i == 1) log_p[[2]] else evidence[[2]],
      price = evidence[[4]]
    ))
  })
}

# A row for each column, in the user's order, with a matrix of each figure by population.
column_figures <- function(figures, schemes, study) {
  names <- c(study$columns$names, study$roles$outcome)
  position <- match(names, scheme_names(schemes))
  matrices <- lapply(figures[c("means", "deviations", "missing")], function(matrix) {
    signif(matrix[position, , drop = FALSE], stable_digits)
  })
  kinds <- vapply(schemes, function(scheme) if (isTRUE(scheme$clock)) "clock" else scheme$kind, "")
  new_data_frame(c(
    list(
      column = names, position = position, kind = kinds[position],
      shown = found_rule_text(figures$shown, schemes, names)[position]
    ),
    matrices
  ), n = length(names))
}

# The two populations that an effect compares: the first and the second, or the highest and lowest.
compared_ends <- function(values) {
  if (length(values) == 2) 1:2 else c(which.max(values), which.min(values))
}

has_shares <- function(record) {
  !isTRUE(record$outcome$loss != "logistic")
}

is_ratio <- function(record) {
  !identical(record$outcome$loss, "squared")
}

# On the scale of the link.
raw_effect <- function(values, record) {
  link <- if (has_shares(record)) stats::qlogis else if (is_ratio(record)) log else identity
  -diff(link(values[compared_ends(values)]))
}

differences_table <- function(details, record) {
  n <- length(record$populations)
  each <- function(get, type = 1) vapply(details, get, type)
  field <- function(name, type = 1) each(function(x) x[[name]], type)
  by_population <- function(name, get) {
    set_names(
      lapply(seq_len(n), function(k) each(function(x) get(x)[[k]])), paste0(name, seq_len(n))
    )
  }
  inside <- function(name, figure = name) by_population(name, function(x) x$inside[, figure])
  is_plain <- is.null(record$weights) && is.null(record$clusters) && has_shares(record) && n == 2
  p_of <- function(name) signif(pmin(exp(field(name)), 1), stable_digits)
  raw <- each(function(x) raw_effect(x$inside[, "value"], record))
  # A model's estimate of an infinite effect is only where its fit stopped.
  adjusted <- ifelse(is.finite(raw) | is.na(field("log_adjusted")), field("log_adjusted"), raw)
  unlink <- function(x) signif(if (is_ratio(record)) exp(x) else x, stable_digits)
  columns <- c(
    list(body = field("body", ""), head = field("head", "")),
    if (has_shares(record)) {
      values <- inside("confidence", "value")
      ends <- lapply(c(pmin, pmax), function(end) do.call(end, c(unname(values), na.rm = TRUE)))
      c(list(power = 1 - ends[[1]] / ends[[2]]), values)
    } else {
      inside("mean", "value")
    },
    by_population("support", function(x) x$support),
    list(length = field("length", 1L)),
    if (has_shares(record)) {
      c(inside("cases"), inside("hits"))[order(rep(seq_len(n), 2))]
    } else {
      inside("cases")
    },
    list(
      p_value = p_of(if (is_plain) "log_p_fisher" else "log_p"),
      p_adjusted = p_of("log_p_adjusted"),
      p_body = p_of("log_p_body"), effect = unlink(raw),
      adjusted_effect = unlink(as.double(adjusted))
    )
  )
  record$details <- lapply(details, function(x) x[!startsWith(names(x), "log_")])
  record$table <- new_data_frame(columns)
  new_data_frame(
    columns, class = c("druid_differences", "druid_rules", "tbl_df", "tbl"), druid = record
  )
}

# The number of each row among the findings, or NULL unless every row is one, as it was found.
finding_numbers <- function(x, record = record_of(x)) {
  table <- if (identical(record$format, rule_table_format)) record$table
  if (!is.data.frame(x) || is.null(table) || !all(names(table) %in% names(x))) {
    return(NULL)
  }
  own <- new_data_frame(.subset(x, names(table)), n = nrow(x))
  numbers <- if (identical(lapply(own, class), lapply(table, class))) vctrs::vec_match(own, table)
  if (!anyNA(numbers) && !anyDuplicated(numbers)) numbers
}

# What restore_rules() does for these tables.
restore_differences <- function(x, record) {
  if (is.null(finding_numbers(x, record))) {
    return(as_plain_table(x))
  }
  attr(x, "druid") <- record
  class(x) <- union(c("druid_differences", "druid_rules"), class(x))
  x
}

check_differences <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (isTRUE(record_of(x)$format > rule_table_format)) {
    check_rule_table(x, arg, call)
  }
  if (is.null(finding_numbers(x))) {
    stop_druid(
      "{.arg {arg}} must be a result of {.fn key_differences}, with its columns unchanged.",
      "rules", call
    )
  }
}
