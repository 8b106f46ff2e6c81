#' Turn a decision tree into rules
#'
#' Writes a rule for each leaf of a classification tree from the rpart package. Those rules are
#' mutually exclusive, and cover every row that has known values.
#'
#' The classifier predicts the tree's own classes and probabilities wherever rpart uses no surrogate
#' split. Where a split's column is missing, or holds a level that no training row brought to that
#' split, rpart tries its surrogates. The rules have none, and do what rpart does when it has none:
#' they follow the branch that took more training rows, or stop at the split if the branches are
#' equal or the tree was grown with `usesurrogate` below 2. So on those rows the two can differ.
#'
#' Such rows are decided by fallback rules that come after the leaves' rules. Each repeats the
#' counts of the node that it leads to.
#'
#' @param x A tree from [rpart::rpart()] with `method = "class"`, whose formula names plain columns.
#' @param ... Must be empty.
#' @param fallback Whether to add the fallback rules. Without them, a row that no leaf covers gets
#'   the class of the root.
#' @return A [rule classifier][druid_classifier].
#' @examplesIf rlang::is_installed("rpart")
#' tree <- rpart::rpart(Species ~ ., iris)
#' as_rule_classifier(tree)
#' check_rules(as_rule_classifier(tree, fallback = FALSE), iris)
#' @export
as_rule_classifier <- function(x, ..., fallback = TRUE) {
  check_no_dots(...)
  check_flag(fallback)
  call <- current_env()
  if (!inherits(x, "rpart") || !identical(x$method, "class")) {
    stop_argument(x, "x", "a classification tree from rpart()", call)
  }
  tree <- read_tree(x, call)
  leaves <- leaf_rules(tree, 1L, list())
  rest <- if (fallback) fallback_rules(tree, 1L, list()) else list(list(node = 1L, path = list()))
  rules <- c(leaves, rest)
  bodies <- rule_text(path_rules(lapply(rules, `[[`, "path")))
  nodes <- vapply(rules, `[[`, 1L, "node")
  kept <- which(!duplicated(bodies) & bodies != "TRUE")
  nodes <- nodes[c(kept, length(nodes))]

  classes <- as.integer(x$frame$yval[nodes])
  model <- new_classifier(
    bodies[kept], classes[seq_along(kept)], classes[[length(nodes)]], "first", tree$outcome,
    "rpart tree", tree$counts[nodes, , drop = FALSE]
  )
  model$labels <- tree$labels
  model
}

# Nodes are rows of the tree's frame.
read_tree <- function(x, call) {
  frame <- x$frame
  ids <- as.numeric(row.names(frame))
  is_split <- frame$var != "<leaf>"
  # Each split's row in `x$splits` is followed by its competitors and surrogates.
  n_rows <- is_split + frame$ncompete + frame$nsurrogate
  split_rows <- cumsum(n_rows) - n_rows + 1
  variables <- as.list(attr(x$terms, "variables"))[-1]
  names(variables) <- names(attr(x$terms, "dataClasses"))[seq_along(variables)]
  splits <- vector("list", nrow(frame))
  splits[is_split] <- lapply(which(is_split), function(node) {
    read_split(x, as.character(frame$var[[node]]), x$splits[split_rows[[node]], ], variables, call)
  })

  levels <- text_key(attr(x, "ylevels"))
  if (anyNA(levels[frame$yval])) {
    stop_druid(
      c("The tree predicts the class {.code NA}.", i = "Name that level, and grow the tree again."),
      "outcome", call
    )
  }
  response <- variables[[1]]
  if (is_plain_call(response, c("factor", "as.factor"), 1)) {
    response <- response[[2]]
  }
  list(
    splits = splits,
    children = cbind(match(2 * ids, ids), match(2 * ids + 1, ids)),
    sizes = frame$n,
    follows_majority = x$control$usesurrogate == 2,
    counts = node_counts(frame, levels),
    labels = as.list(attr(x, "xlevels"))[names(attr(x, "xlevels")) %in% frame$var],
    outcome = list(
      name = if (is_symbol(response)) as.character(response) else "class",
      levels = levels, kind = "text", ordered = FALSE
    )
  )
}

# The tree's probabilities reflect its priors, so the counts are taken from them. Classes after the
# last one with any rows have no column in `yval2`.
node_counts <- function(frame, levels) {
  k <- (ncol(frame$yval2) - 2) / 2
  counts <- matrix(0, nrow(frame), length(levels), dimnames = list(NULL, levels))
  counts[, seq_len(k)] <- signif(frame$yval2[, 1 + k + seq_len(k)] * frame$wt, 13)
  counts
}

# A split's two conditions, left then right, each as a `key` and a term. On a path, a condition
# makes an earlier one with the same key needless.
read_split <- function(x, name, split, variables, call) {
  type <- attr(x$terms, "dataClasses")[name]
  if (!is_symbol(variables[[name]]) || type == "other") {
    stop_druid(
      c(
        "The tree splits on {.code {name}}, which is not a column of numbers, labels or logicals.",
        i = "Put its values in such a column, and grow the tree again."
      ),
      "formula", call
    )
  }
  condition <- function(key, operator, value) {
    list(key = paste(name_text(name), key), column = name, operator = operator, value = value)
  }
  if (split[["ncat"]] > 1) {
    labels <- attr(x, "xlevels")[[name]]
    sides <- x$csplit[split[["index"]], seq_along(labels)]
    return(lapply(c(1, 3), function(side) {
      own <- which(sides == side)
      # A split on an ordered factor also lists levels that earlier splits have ruled out.
      key <- if (type == "ordered") toString(own) else ""
      condition(key, if (length(own) == 1 && !anyNA(labels[own])) "==" else "%in%", labels[own])
    }))
  }
  lapply(if (split[["ncat"]] < 0) c("<", ">=") else c(">=", "<"), function(operator) {
    if (type == "logical") {
      return(condition(operator, "==", operator == ">="))
    }
    condition(operator, operator, split[["index"]])
  })
}

take_branch <- function(tree, node, side, path, descend) {
  descend(tree, tree$children[node, side], c(path, tree$splits[[node]][side]))
}

leaf_rules <- function(tree, node, path) {
  if (is.null(tree$splits[[node]])) {
    return(list(list(node = node, path = path)))
  }
  do.call(c, lapply(1:2, function(side) take_branch(tree, node, side, path, leaf_rules)))
}

# The whole tree as a decision list. The larger branch comes last and needs no condition, so it also
# takes the rows that fit neither branch.
fallback_rules <- function(tree, node, path) {
  if (is.null(tree$splits[[node]])) {
    return(list(list(node = node, path = path)))
  }
  sizes <- tree$sizes[tree$children[node, ]]
  branch <- function(side) take_branch(tree, node, side, path, fallback_rules)
  if (!tree$follows_majority || sizes[[1]] == sizes[[2]]) {
    return(c(branch(1), branch(2), list(list(node = node, path = path))))
  }
  c(branch(which.min(sizes)), fallback_rules(tree, tree$children[node, which.max(sizes)], path))
}

path_rules <- function(paths) {
  paths <- lapply(paths, function(x) x[!duplicated(vapply(x, `[[`, "", "key"), fromLast = TRUE)])
  field <- function(name) lapply(unlist(paths, recursive = FALSE), `[[`, name)
  terms <- new_terms(as.character(field("column")), as.character(field("operator")), field("value"))
  new_rules(terms, length = lengths(paths))
}
