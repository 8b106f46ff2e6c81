# The definition of DRUID, followed to the letter and with no regard for speed. Columns are text.
# Counts are small, so their products are exact in doubles; thresholds are in hundredths.

reference_bodies <- function(frames, columns, support, max_length) {
  bodies <- list(character())
  for (column in columns) {
    for (value in reference_values(frames, column)) {
      open <- Filter(function(body) !column %in% names(body) && length(body) < max_length, bodies)
      longer <- lapply(open, function(body) c(body, setNames(value, column)))
      bodies <- c(bodies, Filter(function(body) {
        rows <- vapply(frames, function(frame) sum(reference_rows(frame, body)), 1)
        all(rows >= 1 & 100 * rows >= support * vapply(frames, nrow, 1))
      }, longer))
    }
  }
  bodies
}

reference_values <- function(frames, column) {
  sort(unique(c(frames[[1]][[column]], frames[[2]][[column]])))
}

reference_rows <- function(frame, body) {
  rows <- rep(TRUE, nrow(frame))
  for (column in names(body)) rows <- rows & .subset2(frame, column) %in% body[[column]]
  rows
}

# cases1, hits1, cases2, hits2
reference_counts <- function(frames, body, column, value) {
  unlist(lapply(frames, function(frame) {
    heads <- .subset2(frame, column)[reference_rows(frame, body)]
    as.double(c(sum(!is.na(heads)), sum(heads %in% value)))
  }))
}

# The power as a numerator and a denominator.
reference_power <- function(counts) {
  cross <- c(counts[[2]] * counts[[3]], counts[[4]] * counts[[1]])
  c(abs(cross[[1]] - cross[[2]]), max(cross))
}

reference_fisher <- function(cases, hits, other_cases, other_hits) {
  fisher.test(
    cbind(c(hits, other_hits), c(cases - hits, other_cases - other_hits)), conf.int = FALSE
  )$p.value
}

reference_p <- function(n, k, all_n, all_k, test) {
  if (test == "fisher") {
    return(reference_fisher(n, k, all_n - n, all_k - k))
  }
  x <- 0:n
  sum(dbinom(x[abs(x * all_n - n * all_k) >= abs(k * all_n - n * all_k)], n, all_k / all_n))
}

# `inside[i, j]` says that body i lies strictly inside body j; `counts` has a row for each.
reference_graph <- function(inside, counts, alpha = 0.05, test = "binomial") {
  power <- matrix(apply(counts, 1, reference_power), 2)
  stronger <- outer(power[1, ], power[2, ]) > outer(power[2, ], power[1, ])
  arcs <- inside
  for (pair in asplit(which(inside & t(stronger), arr.ind = TRUE), 1)) {
    short <- counts[pair[[1]], ]
    long <- counts[pair[[2]], ]
    p <- c(
      reference_p(long[[1]], long[[2]], short[[1]], short[[2]], test),
      reference_p(long[[3]], long[[4]], short[[3]], short[[4]], test)
    )
    if (any(p < alpha * (1 - 1e-10))) {
      arcs[pair[[1]], pair[[2]]] <- FALSE
      arcs[pair[[2]], pair[[1]]] <- TRUE
    }
  }
  list(inside = inside, stronger = stronger, arcs = arcs)
}

reference_select <- function(graph) {
  n <- nrow(graph$arcs)
  live <- rep(TRUE, n)
  blocked <- outstanding <- logical(n)
  has_cycle <- FALSE
  while (any(live)) {
    reaches <- (graph$arcs | diag(n) == 1) & outer(live, live)
    while (any((further <- reaches %*% reaches > 0) != reaches)) reaches <- further
    together <- reaches & t(reaches)
    is_source <- live & colSums(reaches & !together) == 0
    beaten_from_above <- rowSums(together & graph$inside & t(graph$stronger)) > 0
    matched_from_below <- rowSums(together & t(graph$inside) & !graph$stronger) > 0
    candidates <- is_source & !beaten_from_above & !matched_from_below
    has_cycle <- has_cycle || any(rowSums(together)[is_source] > 1)

    outstanding <- outstanding | (candidates & !blocked)
    blocked <- blocked | rowSums(graph$inside[, candidates, drop = FALSE]) > 0
    live <- live & !candidates & colSums(graph$inside[candidates, , drop = FALSE]) == 0
  }
  structure(outstanding, has_cycle = has_cycle)
}

reference_inside <- function(bodies) {
  conditions <- lapply(bodies, function(body) paste(names(body), body))
  membership <- vapply(unique(c("", unlist(conditions))), function(x) {
    vapply(conditions, function(own) x %in% own, NA)
  }, logical(length(bodies)))
  membership <- matrix(membership, length(bodies))
  tcrossprod(membership) == lengths(bodies) & outer(lengths(bodies), lengths(bodies), "<")
}

reference_text <- function(body) {
  if (length(body) == 0) "TRUE" else paste0(names(body), ' == "', body, '"', collapse = " & ")
}

reference_druid <- function(df1, df2, min_support, min_confidence, min_power, max_length = Inf,
                            prefer_alpha = 0.05, prefer_test = "binomial",
                            body_cols = names(df1), head_cols = names(df1)) {
  frames <- list(df1, df2)
  bodies <- reference_bodies(
    frames, intersect(names(df1), body_cols), round(100 * min_support), max_length
  )
  result <- list(
    discriminating = character(), outstanding = character(), n_tests = numeric(ncol(df1) + 1),
    has_cycle = FALSE
  )
  for (column in head_cols) {
    allowed <- Filter(function(body) !column %in% names(body), bodies)
    for (value in reference_values(frames, column)) {
      result$n_tests <- result$n_tests + tabulate(lengths(allowed) + 1, ncol(df1) + 1)
      counts <- t(
        vapply(
          allowed, reference_counts, numeric(4), frames = frames, column = column, value = value
        )
      )
      power <- apply(counts, 1, reference_power)
      nodes <- which(
        power[2, ] > 0 & 100 * power[1, ] >= round(100 * min_power) * power[2, ] &
          rowSums(
            100 * counts[, c(2, 4), drop = FALSE] >= round(100 * min_confidence) * counts[, c(1, 3)]
          ) > 0
      )
      if (length(nodes) == 0) next
      counts <- counts[nodes, , drop = FALSE]
      chosen <- reference_select(
        reference_graph(reference_inside(allowed[nodes]), counts, prefer_alpha, prefer_test)
      )
      keys <- paste(
        vapply(allowed[nodes], reference_text, ""), reference_text(setNames(value, column)),
        apply(counts, 1, paste, collapse = " ")
      )
      result$discriminating <- c(result$discriminating, keys)
      result$outstanding <- c(result$outstanding, keys[chosen])
      result$has_cycle <- result$has_cycle || attr(chosen, "has_cycle")
    }
  }
  c(result, n_bodies = length(bodies))
}

# The test behind p_body, for cases1, hits1, cases2 and hits2 with a condition and without it.
reference_condition_p <- function(own, all) {
  rest <- all - own
  hits <- c(2, 4)
  if (any(rest[-hits] == 0) || sum(rest[hits]) %in% c(0, sum(rest[-hits]))) {
    p <- c(
      reference_fisher(own[1], own[2], rest[1], rest[2]),
      reference_fisher(own[3], own[4], rest[3], rest[4])
    )
    return(min(1, min(p) * max(sum(rest[-hits] > 0), 1)))
  }
  x <- 0:all[2]
  mass <- dhyper(x, own[1], own[3], sum(own[hits]), log = TRUE) +
    dhyper(all[2] - x, rest[1], rest[3], sum(rest[hits]), log = TRUE)
  mass <- exp(mass - max(mass))
  sum(mass[mass <= mass[x == own[2]] * (1 + 1e-7)]) / sum(mass)
}
