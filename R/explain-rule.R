#' Why a rule is, or is not, outstanding
#'
#' Repeats a search for one rule's head, with the same code and settings as [druid()], and says what
#' became of the rule: the threshold that it missed, or the rule that removed or blocked it.
#'
#' The `verdict` is one of these. `vignette("method", package = "druid")` defines the terms.
#'
#' | Verdict | Meaning |
#' |---|---|
#' | `"outstanding"` | It became a candidate, and nothing had blocked it. |
#' | `"blocked"` | It became a candidate, but a longer rule that contains it was taken before. |
#' | `"removed"` | A shorter rule inside it was taken first. |
#' | `"not discriminating"` | It misses `min_support`, `min_confidence` or `min_power`. |
#' | `"not searched"` | It is too long, or has a column or condition that the search did not use. |
#'
#' Where several candidates of one round could have removed or blocked the rule, one is named.
#'
#' `plot()` draws the preferability graph around the rule, with shorter rules higher up. Each arrow
#' points from the preferred rule to the other. `igraph::as.igraph()` gives the same graph.
#'
#' @param rules A result of [druid()], which supplies the settings.
#' @param rule The rule to explain: a row number of `rules`, or any rule as
#'   `c(body = , head = )` in [rule text][evaluate_rules], or a one-row table of rules.
#' @param max_nodes The most rules in the graph. The rule and its cause come first, then outstanding
#'   rules, then the nearest in length.
#' @inheritParams distinct_rules
#' @return A list of class `druid_explanation`:
#'
#'   * `verdict`, and `reason`, which is sentences.
#'   * `nodes`, a tibble of the rule, then the rule that removed or blocked it if one did, then
#'     other discriminating rules with its head whose bodies contain its own or lie inside it. Each
#'     has its counts and its `verdict`.
#'   * `arcs`, a tibble whose `from` (the preferred rule) and `to` are rows of `nodes`. `p_value1`
#'     and `p_value2` test the longer rule's confidence against the shorter's in each population.
#'   * `n_related`, the number of such other rules, shown or not.
#' @export
#' @examples
#' people <- as.data.frame(Titanic)
#' rules <- druid(people, by = Survived, counts = Freq)
#' explain_rule(rules, people, counts = Freq, rule = 1)
#'
#' own <- c(body = 'Age == "Adult"', head = 'Sex == "Female"')
#' why <- explain_rule(rules, people, counts = Freq, rule = own)
#' why
#' if (rlang::is_installed("ggplot2")) plot(why)
explain_rule <- function(rules, df1, df2, ..., rule, by = NULL, counts = NULL, max_nodes = 8,
                         threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_rule_table(rules)
  record <- record_of(rules)
  if (record$origin != "search") {
    stop_druid("{.arg rules} must come from {.fn druid}, whose search is explained.", "rules", call)
  }
  rule <- read_one_rule(if (!missing(rule)) rule, rules, call)
  check_whole(max_nodes, 2, allow_infinite = TRUE)
  engine <- engine(threads)
  with_memory_advice(advice = "Lower {.arg max_nodes}.", call = call, {
    populations <- source_populations(rules, df1, df2, enquo(by), enquo(counts), engine, call)
    count <- function(body) {
      recount_rules(body, rep(rule$head, length(body)), record, populations, engine, call)
    }
    own <- count_evidence(rule$body, rule$head, record, populations, engine, call)
    search <- repeat_search(record, populations, engine, call)
    conditions <- locate_conditions(rule, search, populations, engine, call)
    outside <- outside_search(conditions, search$plan)
    graph <- if (length(outside) == 0) trace_rule(conditions, search, max_nodes, engine)
    nodes <- graph_nodes(graph, rule, conditions, search$schemes, count)
  })
  missed <- missed_thresholds(own$evidence, nodes[1, ], search$plan, record)
  if (length(c(missed, outside)) > 0) {
    nodes$verdict[[1]] <- if (length(missed) > 0) "not discriminating" else "not searched"
  }
  arcs <- graph_arcs(graph, n_before = nrow(nodes) - length(graph$fate))
  n_related <- graph$n_related %||% 0
  constant <- conditions$text[conditions$is_constant]
  structure(
    list(
      verdict = nodes$verdict[[1]],
      reason = explain_verdict(nodes, arcs, c(missed, outside), constant, record),
      nodes = nodes,
      arcs = arcs,
      n_related = n_related + (length(constant) > 0 && isTRUE(graph$has_own_node)),
      record = record[intersect(names(record), c("populations", "labels", "by", "value_labels"))]
    ),
    class = "druid_explanation"
  )
}

read_one_rule <- function(rule, rules, call) {
  if (is_number(rule) && rule %in% seq_len(nrow(rules))) {
    rule <- rules[rule, ]
  }
  parts <- if (all(c("body", "head") %in% names(rule))) as.list(rule)[c("body", "head")]
  if (is.null(parts) || any(lengths(parts) != 1)) {
    expected <- "a row number of `rules`, or one rule as c(body = , head = )"
    stop_argument(rule, "rule", expected, call)
  }
  lapply(parts, as.character)
}

# As prepare_search(), from a record. Its warnings were given when the rules were found.
repeat_search <- function(record, populations, engine, call) {
  for (p in 1:2) {
    absent <- setdiff(text_key(record$columns$names), text_key(names(populations$frames[[p]])))
    if (length(absent) > 0) {
      stop_druid(
        "The search used {.val {absent}}, which {.arg {populations$args[[p]]}} lacks.",
        "missing_column", call
      )
    }
  }
  used <- c(
    "min_support", "min_confidence", "min_power", "max_length", "prefer_alpha", "prefer_test",
    "missing", "bins"
  )
  settings <- c(record[used], keep = "outstanding")
  suppressWarnings(prepare_search(populations, record$columns, settings, engine, call))
}

# The rule's conditions, head last, each with the `position` of its column in the search and the
# `level` that has just the same rows, or NA.
locate_conditions <- function(rule, search, populations, engine, call) {
  conditions <- split_conditions(c(rule$body, rule$head), call)
  conditions$position <- match(conditions$column, text_key(search$plan$names))
  parts <- compile_parts(parse_rules(conditions$text, call = call), populations, call)
  cells <- lapply(parts, function(part) {
    part$table["frequencies"] <- list(NULL)
    cpp_rule_rows(part, engine)
  })
  conditions$level <- vapply(seq_len(nrow(conditions)), function(i) {
    rows <- lapply(cells, function(x) x$i[x$p[[i]] + seq_len(x$p[[i + 1]] - x$p[[i]])] + 1L)
    position <- conditions$position[[i]]
    if (is.na(position)) NA_integer_ else level_of_rows(rows, position, search, engine)
  }, 1L)
  conditions$is_constant <- conditions$rule == 1 &
    diff(cells[[1]]$p) + diff(cells[[2]]$p) == sum(vapply(populations$frames, nrow, 1L))
  conditions
}

level_of_rows <- function(rows, position, search, engine) {
  tables <- Map(function(table, rows) {
    column <- table$columns[[position]]
    column$values <- .subset(column$values, rows)
    encoded_table(list(column), length(rows), table$frequencies[rows], table$population)
  }, search$tables, rows)
  own <- rowSums(cpp_count_levels(tables, engine)[[1]])
  level <- which(own > 0)
  is_level <- length(level) == 1 && level < length(own) &&
    own[[level]] == sum(search$plan$level_rows[[position]][level, ])
  if (is_level) level else NA_integer_
}

trace_rule <- function(conditions, search, max_nodes, engine) {
  conditions <- conditions[!conditions$is_constant, ]
  plan <- search$plan
  plan$in_heads <- seq_along(plan$names) == conditions$position[[nrow(conditions)]]
  plan$in_bodies <- plan$in_bodies & !plan$in_heads
  most_nodes <- min(max_nodes, .Machine$integer.max)
  cpp_explain_rule(search$tables, plan, conditions$position, conditions$level, most_nodes, engine)
}

# The rule as it was asked about comes first, even where the core's graph lacks it.
graph_nodes <- function(graph, rule, conditions, schemes, count) {
  found <- graph$conditions
  body <- if (!is.null(graph)) {
    found_text(found, condition_text(schemes, found$column, found$level))$body
  }
  verdict <- c("outstanding", "blocked", "removed")[graph$fate]
  if (!isTRUE(graph$has_own_node) || any(conditions$is_constant)) {
    body <- c(rule$body, body)
    verdict <- c("removed", verdict)
  }
  columns <- setdiff(rule_table_columns, c("p_value", "p_adjusted", "p_body"))
  nodes <- count(replace(body, 1, rule$body))[columns]
  nodes$verdict <- verdict
  nodes
}

graph_arcs <- function(graph, n_before) {
  arcs <- graph$arcs %||% matrix(0, 0, 6)
  shorter <- as.integer(arcs[, 1] + n_before)
  longer <- as.integer(arcs[, 2] + n_before)
  prefers_longer <- arcs[, 4] == 1
  tibble::tibble(
    from = replace(shorter, prefers_longer, longer[prefers_longer]),
    to = replace(longer, prefers_longer, shorter[prefers_longer]),
    prefers_longer,
    longer_has_more_power = arcs[, 3] == 1,
    p_value1 = arcs[, 5],
    p_value2 = arcs[, 6]
  )
}

#' @exportS3Method igraph::as.igraph
as.igraph.druid_explanation <- function(x, ...) { # nolint: object_name_linter.
  vertices <- data.frame(name = seq_len(nrow(x$nodes)), x$nodes)
  igraph::graph_from_data_frame(as.data.frame(x$arcs), vertices = vertices)
}
