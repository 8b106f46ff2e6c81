# Plants known changes in one random half of a table. bench/differences-study.R uses these too.
#
# Each planter takes rows and which of them are in the half to change. It returns the new `data`,
# the `columns` that it used, and the true rules as `body` and `head`. A threshold is also given as
# `cut`.

is_measure <- function(x) {
  is.numeric(x) && length(unique(x)) > 40 && max(table(x)) < 0.15 * length(x)
}

# Without the later of any two columns that tell nearly the same thing, since no method could say
# which of them a change was planted on.
without_twins <- function(data) {
  rows <- data[seq(1, nrow(data), length.out = 3000), ]
  pieces <- lapply(rows, function(x) {
    x <- if (is.factor(x)) outer(as.integer(x), seq_len(nlevels(x)), `==`) else cbind(rank(x))
    x <- replace(x + 0, is.na(x), 0)
    x[, apply(x, 2, var) > 0, drop = FALSE]
  })
  kept <- character()
  for (name in names(data)) {
    is_twin <- function(other) {
      ranks <- lapply(rows[c(name, other)], function(x) rank(as.double(x)))
      max(abs(cor(pieces[[name]], pieces[[other]])), abs(cor(ranks[[1]], ranks[[2]]))) > 0.9
    }
    if (ncol(pieces[[name]]) > 0 && !any(vapply(kept, is_twin, NA))) kept <- c(kept, name)
  }
  data[kept]
}

pick_column <- function(data, is_wanted, not = NULL) {
  wanted <- setdiff(names(data)[vapply(data, is_wanted, NA)], not)
  wanted[[sample(length(wanted), 1)]]
}

# Rows of one label, or else below a quantile, that make up about `share` of the table.
pick_segment <- function(data, share, not = NULL) {
  near <- function(x) names(which(abs(log(table(x) / length(x) / share)) < log(1.6)))
  has_label <- function(x) is.factor(x) && length(near(x)) > 0
  if (any(vapply(data[setdiff(names(data), not)], has_label, NA))) {
    column <- pick_column(data, has_label, not)
    labels <- near(data[[column]])
    return(list(column = column, rows = data[[column]] %in% labels[[sample(length(labels), 1)]]))
  }
  above_quantile(data, 1 - share, not)
}

above_quantile <- function(data, share, not = NULL) {
  column <- pick_column(data, is_measure, not)
  x <- data[[column]]
  list(column = column, rows = (x > quantile(x, share, na.rm = TRUE)) %in% TRUE)
}

planted <- function(data, columns, body, head, cut = NULL) {
  list(data = data, columns = columns, body = list(body), head = list(head), cut = cut)
}

plant_gap <- function(data, is_changed, segments, is_threshold = FALSE) {
  body <- Reduce(`&`, lapply(segments, `[[`, "rows"))
  data$flag <- runif(nrow(data)) < ifelse(body & is_changed, 0.6, 0.2)
  columns <- c("flag", vapply(segments, `[[`, "", "column"))
  planted(data, columns, body, data$flag, if (is_threshold) body)
}

plant_blank <- function(data, is_changed, segments) {
  used <- vapply(segments, `[[`, "", "column")
  body <- Reduce(`&`, lapply(segments, `[[`, "rows"), rep(TRUE, nrow(data)))
  column <- pick_column(data, Negate(anyNA), used)
  data[[column]][body & is_changed] <- NA
  planted(data, c(column, used), body, is.na(data[[column]]))
}

plant_value <- function(data, is_changed, column, value, share) {
  is_new <- is_changed & runif(nrow(data)) < share
  if (is.factor(data[[column]])) levels(data[[column]]) <- c(levels(data[[column]]), value)
  data[[column]][is_new] <- value
  planted(data, column, TRUE, is_new)
}

plant_both <- function(data, is_changed, first, second) {
  one <- first(data, is_changed)
  other <- second(data[setdiff(names(data), one$columns)], is_changed)
  one$data[names(other$data)] <- other$data
  c(
    list(data = one$data),
    Map(c, one[c("columns", "body", "head")], other[c("columns", "body", "head")])
  )
}

planters <- list(
  "units in a 2% segment" = function(data, is_changed) {
    column <- pick_column(data, is_measure)
    segment <- pick_segment(data, 0.02, column)
    x <- data[[column]]
    data[[column]] <- ifelse(segment$rows & is_changed, 100 * x, x)
    planted(
      data, c(column, segment$column), segment$rows,
      data[[column]] > max(x[segment$rows], 0, na.rm = TRUE)
    )
  },
  "units in the top tenth" = function(data, is_changed) {
    top <- above_quantile(data, 0.9)
    x <- data[[top$column]]
    data[[top$column]] <- ifelse(top$rows & is_changed, 100 * x, x)
    planted(data, top$column, TRUE, data[[top$column]] > max(x, na.rm = TRUE))
  },
  "blank in a segment" = function(data, is_changed) {
    plant_blank(data, is_changed, list(pick_segment(data, 0.1)))
  },
  "blank in a segment of two" = function(data, is_changed) {
    repeat {
      one <- pick_segment(data, 0.3)
      other <- pick_segment(data, 0.4, one$column)
      # Each condition must matter.
      both <- sum(one$rows & other$rows)
      if (both > 0.03 * nrow(data) && both < 0.7 * min(sum(one$rows), sum(other$rows))) break
    }
    plant_blank(data, is_changed, list(one, other))
  },
  "blank everywhere" = function(data, is_changed) plant_blank(data, is_changed, list()),
  "new label" = function(data, is_changed) {
    plant_value(data, is_changed, pick_column(data, is.factor), "new", 0.01)
  },
  "sentinel" = function(data, is_changed) {
    plant_value(data, is_changed, pick_column(data, is_measure), sample(c(-1, 9999999), 1), 0.02)
  },
  "selection" = function(data, is_changed) {
    column <- pick_column(data, function(x) is_measure(x) && !anyNA(x))
    ranks <- rank(data[[column]]) / nrow(data)
    is_changed <- runif(nrow(data)) < plogis(2 * ranks - 1)
    c(planted(data, column, TRUE, ranks > 0.5), list(is_changed = is_changed))
  },
  "threshold at 0.9" = function(data, is_changed) {
    plant_gap(data, is_changed, list(above_quantile(data, 0.9)), TRUE)
  },
  "threshold at 0.25" = function(data, is_changed) {
    plant_gap(data, is_changed, list(above_quantile(data, 0.25)), TRUE)
  },
  "two thresholds" = function(data, is_changed) {
    data$z <- runif(nrow(data))
    segments <- list(above_quantile(data, 0.5, "z"), list(column = "z", rows = data$z > 0.5))
    plant_gap(data, is_changed, segments)
  },
  "ordered levels" = function(data, is_changed) {
    data$rating <- ordered(sample(10, nrow(data), TRUE))
    plant_gap(data, is_changed, list(list(column = "rating", rows = data$rating >= 7)), TRUE)
  },
  "a real column overwritten" = function(data, is_changed) {
    column <- pick_column(data, function(x) is.factor(x) && min(table(x)) > 0.03 * length(x))
    segment <- above_quantile(data, 0.75)
    label <- names(which.min(table(data[[column]][segment$rows])))
    data[[column]][segment$rows & is_changed & runif(nrow(data)) < 0.4] <- label
    planted(data, c(column, segment$column), segment$rows, data[[column]] == label)
  },
  "crossover" = function(data, is_changed) {
    half <- above_quantile(data, 0.5)
    data$flag <- runif(nrow(data)) < ifelse(half$rows == is_changed, 0.45, 0.25)
    planted(data, c("flag", half$column), half$rows, data$flag)
  },
  "two at once" = function(data, is_changed) {
    kinds <- sample(
      c("blank in a segment", "sentinel", "threshold at 0.9", "units in the top tenth"), 2
    )
    plant_both(data, is_changed, planters[[kinds[[1]]]], planters[[kinds[[2]]]])
  },
  "beside a date" = function(data, is_changed) {
    with_date <- function(data, is_changed) {
      data$day <- as.Date("2024-03-01") + 31 * is_changed + sample(0:29, nrow(data), TRUE)
      planted(data, "day", TRUE, is_changed)
    }
    kind <- sample(c("blank in a segment", "sentinel", "threshold at 0.9"), 1)
    plant_both(data, is_changed, planters[[kind]], with_date)
  }
)

gap_z <- function(body, head, is_changed) {
  is_case <- body & !is.na(head)
  if (sum(is_case) < 4 || var(head[is_case]) == 0) {
    0
  } else {
    abs(cor(head[is_case], is_changed[is_case])) * sqrt(sum(is_case))
  }
}

named_columns <- function(found) {
  unique(unlist(lapply(c(found$body, found$head), function(text) all.vars(str2lang(text)))))
}

# One run: the least `z` of the true rules, whether the planted columns are all `named`, whether
# they are `alone`, and the share of the rows on the wrong side of a threshold.
try_planted <- function(data, kind, n = nrow(data), least_z = 7) {
  is_changed <- runif(n) < 0.5
  change <- planters[[kind]](droplevels(data[sample(nrow(data), n), ]), is_changed)
  is_changed <- change$is_changed %||% is_changed
  z <- min(mapply(gap_z, change$body, change$head, MoreArgs = list(is_changed)))
  if (z < least_z) {
    return(NULL)
  }
  found <- suppressMessages(key_differences(change$data[is_changed, ], change$data[!is_changed, ]))
  named <- named_columns(found)
  misplaced <- NA
  if (!is.null(change$cut) && any(found$length > 0)) {
    misplaced <- mean(
      (eval(str2lang(found$body[found$length > 0][[1]]), change$data) %in% TRUE) != change$cut
    )
  }
  structure(
    data.frame(
      kind, z, named = all(change$columns %in% named), alone = all(named %in% change$columns),
      misplaced, lines = nrow(found)
    ),
    found = found, columns = change$columns
  )
}
