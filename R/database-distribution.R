# Answers the questions of binning exactly, with no sort in the database. It keeps a histogram of
# `low`, `high` and `n`, and splits the bars that hold wanted ranks until each has one value.
lazy_distribution <- function(source, value) {
  db <- source$db
  numbers <- paste("(SELECT", value, "AS x, weight FROM", source$from, ") AS numbers")
  infinite <- paste("x =", number_sql(db, c(-Inf, Inf)))
  bars <- count_bars(db, numbers, case_sql(c(infinite, "x IS NOT NULL"), 1:3), "0")

  # Splits the bars that `choose()` names until none of them has two values.
  refine <- function(choose) {
    while (length(open <- intersect(choose(), which(bars$low < bars$high))) > 0) {
      finer <- split_bars(db, numbers, bars[open, ])
      bars <<- rbind(bars[-open, ], finer)
      bars <<- bars[order(bars$low), ]
    }
  }
  below <- function() cumsum(c(0, bars$n))
  list(
    total = function() sum(bars$n),
    few = function(limit) {
      refine(function() if (nrow(bars) <= limit) seq_len(nrow(bars)))
      if (nrow(bars) <= limit) bars$low
    },
    at = function(ranks) {
      holding <- function() findInterval(ranks - 1, below())
      refine(holding)
      bars$low[holding()]
    },
    ranks = function(value) below()[findInterval(value, bars$low) + 0:1],
    around = function(points, n) {
      # The nearest bars are split first, which mostly gives all the values that are wanted.
      nearest_open <- function(at) {
        at <- at[at >= 1 & at <= nrow(bars)]
        utils::head(at[bars$low[at] < bars$high[at]], 2)
      }
      refine(function() {
        unlist(lapply(findInterval(points, bars$high, left.open = TRUE), function(n_below) {
          c(nearest_open(n_below + 1 - seq_len(n)), nearest_open(n_below + seq_len(n)))
        }))
      })
      is_single <- bars$low == bars$high
      list(numbers = bars$low[is_single], rows = bars$n[is_single])
    }
  )
}

count_bars <- function(db, numbers, bar, piece) {
  bars <- ask(
    db, "SELECT bar, MIN(x) AS low, MAX(x) AS high,", sum_sql(db), "AS n FROM (SELECT x, weight,",
    bar, "AS bar,", piece, "AS piece FROM", numbers,
    ") AS pieces WHERE bar IS NOT NULL GROUP BY bar, piece"
  )
  bars <- vctrs::new_data_frame(lapply(bars, as.double))
  bars[order(bars$low), ]
}

split_bars <- function(db, numbers, bars) {
  most_rows <- 2e5
  n_pieces <- min(4096, ceiling(most_rows / nrow(bars)))
  low <- number_sql(db, bars$low)
  within <- paste("x BETWEEN", low, "AND", number_sql(db, bars$high))
  width <- bars$high / n_pieces - bars$low / n_pieces
  # Engines round this cast in different ways, but each keeps the order.
  piece <- sprintf("CAST((x - %s) / %s AS INTEGER)", low, number_sql(db, width))
  too_narrow <- width < pmax(abs(bars$low), abs(bars$high)) * 2^-52 / n_pieces | width < 1e-300
  piece[bars$n <= most_rows / nrow(bars) | too_narrow | !is.finite(bars$high - bars$low)] <- "x"
  finer <- count_bars(db, numbers, case_sql(within, seq_along(within)), case_sql(within, piece))
  if (!identical(sum_weights(as.integer(finer$bar), nrow(bars), finer$n), bars$n)) {
    stop_changed(db)
  }
  finer
}
