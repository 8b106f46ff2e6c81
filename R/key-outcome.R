# The outcome of key_differences().

check_outcome_arguments <- function(populations, head_cols, call) {
  names <- populations$names
  if (length(names) > 2) {
    stop_druid(
      c(
        "An {.arg outcome} is compared between two populations, not {length(names)}.",
        i = "Choose two, as in {.code groups = c({toString(string_text(names[1:2]))})}, or set one
             against the rest with {.code groups = {string_text(names[[1]])}}."
      ),
      "groups", call
    )
  }
  if (!identical(quo_get_expr(head_cols), quote(everything()))) {
    stop_druid(
      "Give {.arg outcome} or {.arg head_cols}, not both: the outcome is the head of every row.",
      "argument", call
    )
  }
}

drop_missing_outcomes <- function(study, call) {
  is_missing <- lapply(read_role(study, "outcome", call), function(x) is.na(plain_values(x)))
  n_missing <- sum_by_population(study, is_missing)
  study$sizes <- study$sizes - n_missing
  if (any(study$sizes < 2)) {
    stop_druid(
      "The outcome, {.val {study$roles$outcome}}, is known in
       {c('no row', 'only one row')[min(study$sizes) + 1]} of
       {.val {study$names[study$sizes == min(study$sizes)]}}.",
      "outcome", call
    )
  }
  if (sum(n_missing) > 0) {
    study$parts <- Map(function(part, is_dropped) {
      part$left_out <- which(is_dropped)
      drop_unused_rows(part)
    }, study$parts, is_missing)
  }
  c(study, list(n_missing = n_missing))
}

# Its `loss`, the text of its `head`, and the `values` of each part's rows.
read_key_outcome <- function(study, call) {
  name <- study$roles$outcome
  refuse <- function(problem, ...) {
    stop_druid(
      c(paste("The outcome, {.val {name}},", problem), ...), "outcome", call,
      .envir = parent.frame()
    )
  }
  columns <- read_role(study, "outcome", call)
  column <- columns[[1]]
  values <- lapply(columns, plain_values)
  distinct <- sort(unique(unlist(lapply(values, unique))), method = "radix")
  head_for <- function(value) {
    typed <- if (column$kind == "logical") as.logical(value) else value
    rule_text(new_rules(new_terms(name, "==", list(typed))))
  }
  if (!column$kind %in% c("text", "logical", "number")) {
    refuse(
      "holds {describe_kind(column$kind)}.", i = "Compare a number, such as the days from a start."
    )
  }
  if (length(distinct) == 1) {
    refuse("has the same value in every row, so there is no gap to find.")
  }
  if (length(distinct) == 2) {
    level <- outcome_level(
      distinct, count_rows_where(study, lapply(values, `==`, distinct[[2]])) / sum(study$sizes)
    )
    values <- lapply(values, function(x) as.double(x == level))
    return(list(name = name, loss = "logistic", head = head_for(level), values = values))
  }
  if (column$kind == "text" || all(distinct %in% column$value_labels)) {
    refuse(
      "has {length(distinct)} labels, but must have two values or be a number.",
      i = "Choose one label in a new column, such as {.code chosen = {head_for(distinct[[1]])}}, and
           give that as the outcome, with {.code body_cols = !{name_text(name)}}."
    )
  }
  if (!all(is.finite(distinct))) {
    stop_endless_outcome(name, call)
  }
  loss <- if (distinct[[1]] < 0) "squared" else "poisson"
  list(name = name, loss = loss, head = name_text(name), values = values)
}

stop_endless_outcome <- function(name, call) {
  stop_druid(
    "The outcome, {.val {name}}, is infinite in some rows, so it has no mean.", "outcome", call
  )
}

# TRUE, 1, or else the rarer of two sorted values.
outcome_level <- function(distinct, second_share) {
  is_yes <- identical(distinct, c("FALSE", "TRUE")) ||
    identical(as.character(distinct), c("0", "1"))
  distinct[[if (is_yes || second_share <= 0.5) 2 else 1]]
}
