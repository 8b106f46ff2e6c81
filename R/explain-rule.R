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
  refuse_key_differences(
    rules, "For key differences, {.fn summary} says what became of each column.", call
  )
  check_rule_table(rules)
  record <- record_of(rules)
  if (record$origin != "search") {
    stop_druid("{.arg rules} must come from {.fn druid}, whose search is explained.", "rules", call)
  }
  rule <- read_one_rule(if (!missing(rule)) rule, rules, call)
  check_whole(max_nodes, 2, allow_infinite = TRUE)
  engine <- engine(threads)
  given <- read_given(c(rules$body, rule$body), c(rules$head, rule$head), record, call)
  own <- pick_given(given, nrow(rules) + 1)
  roles <- list(counts = enquo(counts), by = enquo(by))
  with_memory_advice(advice = "Lower {.arg max_nodes}.", call = call, {
    populations <- read_like(record, df1, df2, roles, engine, call)
    search <- repeat_search(rules, given, populations, engine, call)
    counted <- weigh_given(search$compiled, own, 1, engine)
    conditions <- locate_conditions(own, search, engine)
    outside <- outside_search(conditions, search$plan)
    graph <- if (length(outside) == 0) trace_rule(conditions, search, max_nodes, engine)
  })
  nodes <- graph_nodes(graph, rule, counted, any(conditions$is_constant), search$schemes, record)
  missed <- missed_thresholds(counted$evidence, nodes[1, ], search$plan, record)
  if (length(c(missed, outside)) > 0) {
    nodes$verdict[[1]] <- if (length(missed) > 0) "not discriminating" else "not searched"
  }
  arcs <- graph_arcs(graph$arcs, n_before = nrow(nodes) - length(graph$fate))
  n_related <- graph$n_related %||% 0
  constant <- pick_rules(conditions, conditions$is_constant)
  structure(
    list(
      verdict = nodes$verdict[[1]],
      reason = explain_verdict(nodes, arcs, c(missed, outside), constant, record),
      nodes = nodes,
      arcs = arcs,
      n_related = n_related + (any(conditions$is_constant) && isTRUE(graph$has_own_node)),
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

# The search that `rules` records. Its columns are encoded once, as `compiled`, with levels that
# serve both the search and the `given` rules. The search sees them `merged` into its own.
repeat_search <- function(rules, given, populations, engine, call) {
  record <- record_of(rules)
  columns <- record$columns
  settings <- replace(record, "keep", "outstanding")
  cuts <- replace(search_cuts(columns, settings, record$sizes), "labels", list(sorted_labels))
  names <- c(columns$names, setdiff(given$body$terms$column, text_key(columns$names)))
  compiled <- compile_source(
    rules, given, populations, engine, call, names, literal_cuts(given$body, cuts)
  )
  encoded <- merge_levels(pick_encoded(compiled, seq_along(columns$names)), record$missing)
  c(plan_search(encoded, columns, settings, record$sizes, engine), list(compiled = compiled))
}

# Columns that literal_cuts() encoded, as its coarser cuts would have. Each scheme gains `merged`,
# the new level of each old one, missing last.
merge_levels <- function(encoded, missing) {
  schemes <- lapply(encoded$schemes, function(fine) {
    scheme <- replace(fine, c(names(fine$coarse), "missing"), c(fine$coarse, missing))
    missing_level <- if (missing == "level") scheme$n_values + 1L else NA
    scheme$merged <- c(scheme$merged %||% seq_len(scheme$n_values), missing_level, missing_level)
    scheme
  })
  parts <- lapply(encoded$parts, function(part) {
    part$table$columns <- Map(function(column, scheme) {
      levels <- scheme$merged[column$slot_levels[-length(column$slot_levels)]]
      encode_slots(column, levels, scheme, column$points)
    }, part$table$columns, schemes)
    part
  })
  list(schemes = schemes, parts = parts)
}

# The rule's conditions, head last, as from split_conditions(). Each gains the `position` of its
# column in the search, the `level` there that has just the same rows or NA, and `is_constant`.
locate_conditions <- function(rule, search, engine) {
  both <- new_rules(
    rule$body$terms, c(rule$body$term, rule$head$term), c(rule$body$length, rule$head$length)
  )
  conditions <- split_conditions(both)
  compiled <- search$compiled
  columns <- compiled$column[conditions$term[cumsum(conditions$length)]]
  level_rows <- cpp_count_levels(pick_encoded(compiled, columns)$parts, 2, engine)
  conditions$position <- replace(columns, columns > length(search$schemes), NA)
  conditions$level <- integer()
  conditions$is_constant <- logical()
  for (i in seq_along(columns)) {
    used <- which(rowSums(level_rows[[i]]) > 0)
    bounds <- compiled$bounds[pick_rules(conditions, i)$term]
    holds <- Reduce(`&`, lapply(bounds, function(own) findInterval(used - 1, own) %% 2 == 1))
    conditions$level[[i]] <- same_level(search$schemes[conditions$position[[i]]][[1]], used, holds)
    conditions$is_constant[[i]] <- conditions$rule[[i]] == 1 && all(holds)
  }
  conditions
}

# The level of `scheme` that was merged from just those `used` levels where a condition `holds`.
same_level <- function(scheme, used, holds) {
  merged <- scheme$merged[used]
  level <- unique(merged[holds])
  is_one_value <- length(level) == 1 && !level %in% merged[!holds] &&
    !(isTRUE(scheme$n_merged > 1) && level %in% scheme$n_values)
  if (is_one_value) as.integer(level) else NA_integer_
}

trace_rule <- function(conditions, search, max_nodes, engine) {
  positions <- conditions$position[!conditions$is_constant]
  search$plan$in_heads <- seq_along(search$schemes) == positions[[length(positions)]]
  search$plan$in_bodies <- search$plan$in_bodies & !search$plan$in_heads
  levels <- conditions$level[!conditions$is_constant]
  cpp_explain_rule(search, positions, levels, as_core_count(max_nodes), engine)
}

# The rule as it was asked about comes first, even where the core's graph lacks it.
graph_nodes <- function(graph, rule, counted, has_constant, schemes, record) {
  has_own_node <- isTRUE(graph$has_own_node) && !has_constant
  verdict <- c(if (!has_own_node) "removed", c("outstanding", "blocked", "removed")[graph$fate])
  others <- seq_along(graph$fate) > has_own_node
  found <- if (any(others)) {
    bodies <- graph$rules$body[others]
    own <- graph$rules$conjunctions
    list(body = conjunction_text(own, schemes)[bodies], length = own$length[bodies])
  }
  evidence <- Map(c, counted$evidence, lapply(graph$evidence %||% list(NULL), `[`, others))
  columns <- rule_columns(
    c(rule$body, found$body), rep(rule$head, length(verdict)), c(counted$length, found$length),
    evidence, record
  )
  nodes <- as_tibble(columns[setdiff(rule_table_columns, c("p_value", "p_adjusted", "p_body"))])
  nodes$verdict <- verdict
  nodes
}

graph_arcs <- function(arcs, n_before) {
  shorter <- as.integer(arcs$shorter + n_before)
  longer <- as.integer(arcs$longer + n_before)
  prefers_longer <- as.logical(arcs$prefers)
  tibble::tibble(
    from = replace(shorter, prefers_longer, longer[prefers_longer]),
    to = replace(longer, prefers_longer, shorter[prefers_longer]),
    prefers_longer,
    longer_has_more_power = as.logical(arcs$stronger),
    p_value1 = as.double(arcs$p_value1),
    p_value2 = as.double(arcs$p_value2)
  )
}

#' @exportS3Method igraph::as.igraph
as.igraph.druid_explanation <- function(x, ...) { # nolint: object_name_linter.
  vertices <- data.frame(name = seq_len(nrow(x$nodes)), x$nodes)
  igraph::graph_from_data_frame(as.data.frame(x$arcs), vertices = vertices)
}
