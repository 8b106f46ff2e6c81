# Reads rule text (see R/rules.R) with R's parser, and walks the call tree. Nothing is evaluated.
parse_rules <- function(text, arg = "rules", call = caller_env()) {
  # A search's rules share their bodies and heads many times over.
  given <- text
  text <- unique(given)
  refuse <- function(rule, problem) {
    stop_druid(
      c(
        "Cannot read {.val {strtrim(text[[rule]], 200)}} in {.arg {arg}}: {problem}.",
        i = "A rule compares columns with literal values by {.code {names(mirrored_operators)}},
             or tests them with {.code %in%}, {.fn is.na} or {.fn !is.na}, joined by {.code &}."
      ),
      "rule_text", call
    )
  }
  uses <- cpp_split_conjunctions(parse_each(text, refuse))
  term <- vctrs::vec_group_id(uses$call)
  first_use <- match(seq_len(attr(term, "n")), term)
  terms <- lapply(first_use, function(use) {
    read_term(uses$call[[use]], function(problem) refuse(uses$rule[[use]], problem))
  })
  terms <- new_terms(
    text_key(vapply(terms, `[[`, "", 1)), vapply(terms, `[[`, "", 2), lapply(terms, `[[`, 3)
  )
  rules <- new_rules(terms, as.integer(term), tabulate(uses$rule, length(text)))
  pick_rules(rules, match(given, text))
}

# Each `body` and `head`, with the same terms.
parse_pairs <- function(body, head, arg = "rules", call = caller_env()) {
  rules <- parse_rules(c(body, head), arg, call)
  i <- seq_along(body)
  list(body = pick_rules(rules, i), head = pick_rules(rules, length(body) + i))
}

parse_each <- function(text, refuse) {
  if (anyNA(text)) {
    refuse(which(is.na(text))[1], "it is missing")
  }
  code <- enc2utf8(text_key(text))
  parsed <- vector("list", length(text))
  i <- 0
  tryCatch(
    for (i in seq_along(code)) {
      parsed[[i]] <- parse(text = code[[i]], keep.source = FALSE, encoding = "UTF-8")
    },
    error = function(error) refuse(i, "it is not valid R")
  )
  if (any(lengths(parsed) != 1)) {
    refuse(match(TRUE, lengths(parsed) != 1), "it is not one expression")
  }
  lapply(parsed, `[[`, 1)
}

mirrored_operators <- c("==" = "==", "!=" = "!=", "<" = ">", "<=" = ">=", ">" = "<", ">=" = "<=")

function_name <- function(node) {
  if (is.call(node) && is.symbol(node[[1]])) as.character(node[[1]]) else ""
}

# Whether `node` calls one of `names` with `n` unnamed arguments, none of them left empty.
is_plain_call <- function(node, names, n) {
  function_name(node) %in% names && length(node) == n + 1 && is.null(names(node)) &&
    !identical(node[[2]], missing_arg()) && !identical(node[[n + 1]], missing_arg())
}

strip_brackets <- function(node) {
  while (is_plain_call(node, "(", 1)) node <- node[[2]]
  node
}

# Returns the column, the operator and the value.
read_term <- function(node, refuse) {
  if (is_plain_call(node, c(names(mirrored_operators), "%in%"), 2)) {
    return(read_comparison(function_name(node), node[[2]], node[[3]], refuse))
  }
  negated <- is_plain_call(node, "!", 1)
  test <- if (negated) strip_brackets(node[[2]]) else node
  if (!is_plain_call(test, "is.na", 1) || !is.symbol(test[[2]])) {
    refuse("it holds other code")
  }
  list(as.character(test[[2]]), if (negated) "!is.na" else "is.na", NULL)
}

read_comparison <- function(operator, left, right, refuse) {
  if (!is.symbol(left)) {
    if (!is.symbol(right) || operator == "%in%") refuse("one side must be a column's name")
    return(read_comparison(mirrored_operators[[operator]], right, left, refuse))
  }
  if (operator == "%in%") {
    set <- read_set(right, refuse)
    if (is_duration(set)) refuse("%in% takes no account of units, so compare durations with ==")
    return(list(as.character(left), operator, set))
  }
  value <- read_literal(right, refuse)
  if (is.na(value)) refuse("a comparison with NA holds nowhere, so use is.na()")
  list(as.character(left), operator, value)
}

read_set <- function(node, refuse) {
  if (!is_plain_call(node, "c", max(length(node) - 1, 1))) {
    return(read_literal(node, refuse))
  }
  values <- lapply(as.list(node)[-1], read_literal, refuse = refuse)
  known <- values[!is.na(values)]
  if (length(unique(vapply(known, value_kind, ""))) > 1) {
    refuse("the values in c() must be of one type")
  }
  set <- if (length(known) > 0) do.call(c, known) else logical()
  set[c(seq_along(set), if (length(known) < length(values)) NA_integer_)]
}

read_literal <- function(node, refuse) {
  if (!is_missing(node)) {
    node <- strip_brackets(node)
    if (is.character(node) || is.numeric(node) || is.logical(node)) {
      return(node)
    }
    if (is_plain_call(node, "-", 1) && is.numeric(node[[2]])) {
      return(-node[[2]])
    }
    if (function_name(node) %in% c("as.Date", "as.POSIXct")) {
      return(read_calendar_literal(node, refuse))
    }
    if (function_name(node) == "as.difftime") {
      return(read_duration_literal(node, refuse))
    }
  }
  refuse("a column must be compared with a literal value")
}

# The forms that R/rule-text.R writes: ISO text, or a number from the 1970 origin.
read_calendar_literal <- function(node, refuse) {
  arguments <- lapply(as.list(node)[-1], read_literal, refuse = refuse)
  is_time <- function_name(node) == "as.POSIXct"
  is_text <- length(arguments) > 0 && is.character(arguments[[1]])
  expected <- c("", if (!is_text) "origin", if (is_time) "tz")
  well_formed <- identical(names2(arguments), expected) &&
    (is_text || identical(arguments$origin, "1970-01-01")) &&
    (!is_time || is_string(arguments$tz))
  value <- if (well_formed) calendar_value(arguments[[1]], is_time, arguments$tz) else NA
  if (is.na(value)) {
    refuse('write as.Date("2024-01-31") or as.POSIXct("2024-01-31 09:30:00", tz = "UTC")')
  }
  value
}

read_duration_literal <- function(node, refuse) {
  arguments <- lapply(as.list(node)[-1], read_literal, refuse = refuse)
  if (identical(names2(arguments), c("", "units")) && arguments$units %in% names(unit_seconds)) {
    x <- arguments[[1]]
    if (is.numeric(x) && !is.na(x)) {
      return(new_duration(x * unit_seconds[[arguments$units]]))
    }
    if (arguments$units == "secs" && grepl("^([01]?[0-9]|2[0-3])(:[0-5][0-9]){2}$", x)) {
      return(new_duration(sum(as.numeric(strsplit(x, ":")[[1]]) * c(3600, 60, 1)), clock = TRUE))
    }
  }
  refuse('write as.difftime(90, units = "mins") or as.difftime("09:30:00", units = "secs")')
}

calendar_value <- function(x, is_time, zone) {
  if (!is.character(x)) {
    if (is_time) .POSIXct(as.double(x), zone) else .Date(as.double(x))
  } else if (is_time) {
    formats <- paste0("%Y-%m-%d", c(" %H:%M:%OS", " %H:%M", ""))
    as.POSIXct(x, tz = zone, tryFormats = formats, optional = TRUE)
  } else {
    as.Date(x, "%Y-%m-%d")
  }
}

# A column of rule text. Read back from a CSV file, a column of `TRUE` is logical.
rule_column <- function(rules, name, arg = "rules", call = caller_env()) {
  text <- if (is.data.frame(rules)) .subset2(rules, name)
  if (!is.character(text) && !is.factor(text) && !is.logical(text)) {
    stop_druid(
      "{.arg {arg}} must be a data frame with a {.field {name}} column of text.", "rules", call
    )
  }
  as.character(text)
}
