#' Convert rules for arules and arulesViz
#'
#' Turns a table of rules into the `rules` class of the arules package. Each condition is an item,
#' and an interval is one item.
#'
#' An association rule describes one population. So `support`, `confidence`, `coverage`, `count` and
#' `lift` are those of the population where the rule's confidence is higher, which the `population`
#' column names. The table's other columns follow.
#'
#' Lift needs each head's share of a whole population, so it is given only with the data. arulesViz
#' shades by lift unless told otherwise: without the data, give its plots `shading = "power"`.
#'
#' @param rules A result of [druid()], [distinct_rules()] or [evaluate_rules()], or of
#'   [key_differences()] on shares in two populations.
#' @param df1,df2,by,counts Optionally, the data that `rules` was counted in, as for
#'   [distinct_rules()].
#' @inheritParams druid
#' @return An object of arules' class `rules`, in the order of `rules`.
#' @export
#' @examplesIf rlang::is_installed("arules")
#' people <- as.data.frame(Titanic)
#' rules <- druid(people, by = Survived, counts = Freq)
#' arules::inspect(as_arules(rules[1:3, ], people, counts = Freq))
as_arules <- function(rules, df1, df2, ..., by = NULL, counts = NULL,
                      threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_rule_table(rules)
  check_installed("arules", "to convert rules.")
  record <- record_of(rules)
  given <- read_given(rules$body, rules$head, record, call)
  is_first <- !(rules$confidence1 < rules$confidence2) %in% TRUE
  favoured <- function(table, name) {
    as.double(ifelse(is_first, table[[paste0(name, 1)]], table[[paste0(name, 2)]]))
  }
  quality <- data.frame(
    support = favoured(rules, "hits") / record$sizes[2 - is_first],
    confidence = favoured(rules, "confidence"),
    coverage = favoured(rules, "support")
  )
  if (!missing(df1)) {
    engine <- engine(threads)
    roles <- list(counts = enquo(counts), by = enquo(by))
    populations <- read_like(record, df1, df2, roles, engine, call)
    compiled <- compile_source(rules, given, populations, engine, call)
    overall <- count_heads(compiled, given, engine)
    quality$lift <- quality$confidence / (favoured(overall, "hits") / favoured(overall, "cases"))
  }
  quality$count <- favoured(rules, "hits")
  quality$population <- shown_names(record)[2 - is_first]
  others <- setdiff(names(rules), c("body", "head", names(quality)))
  quality[others] <- .subset(rules, others)

  conditions <- lapply(given[c("body", "head")], split_conditions)
  text <- lapply(conditions, rule_text)
  items <- unique(unlist(text, use.names = FALSE))
  words <- unlist(lapply(conditions, readable_rules, record$value_labels), use.names = FALSE)
  labels <- make.unique(words[match(items, unlist(text, use.names = FALSE))])
  encode <- function(part) {
    sets <- split(match(text[[part]], items), factor(conditions[[part]]$rule, seq_len(nrow(rules))))
    arules::encode(unname(sets), labels)
  }
  methods::new(
    methods::getClass("rules", where = asNamespace("arules")),
    lhs = encode("body"), rhs = encode("head"), quality = quality
  )
}
