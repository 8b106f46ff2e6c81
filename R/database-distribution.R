# Answers the questions of binning exactly, with no sort in the database. It keeps a histogram of
# `low`, `high` and `n`, and splits the bars that hold wanted ranks until each has one value.
lazy_distribution <- function(source, value) {
  db <- source$db
  numbers <- write_sql(db, "(SELECT %s AS [x], [weight] FROM %s) AS [numbers]", value, source$from)
  x <- name_sql(db, "x")
  tests <- c(compare_sql(db, x, "=", c(-Inf, Inf)), paste(x, "IS NOT NULL"))
  bars <- count_bars(db, numbers, case_sql(tests, 1:3), "0")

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
    db, "SELECT [bar], MIN([x]) AS [low], MAX([x]) AS [high], %s AS [n]
         FROM (SELECT [x], [weight], %s AS [bar], %s AS [piece] FROM %s) AS [pieces]
         WHERE [bar] IS NOT NULL GROUP BY [bar], [piece]",
    sum_sql(db), bar, piece, numbers
  )
  bars <- new_data_frame(lapply(bars, as.double))
  bars[order(bars$low), ]
}

split_bars <- function(db, numbers, bars) {
  most_rows <- 2e5
  n_pieces <- min(4096, ceiling(most_rows / nrow(bars)))
  low <- number_sql(db, bars$low)
  within <- write_sql(db, "[x] BETWEEN %s AND %s", low, number_sql(db, bars$high))
  width <- bars$high / n_pieces - bars$low / n_pieces
  # Engines round this cast in different ways, but each keeps the order.
  piece <- cast_sql(write_sql(db, "([x] - %s) / %s", low, number_sql(db, width)), db$integer)
  too_narrow <- width < pmax(abs(bars$low), abs(bars$high)) * 2^-52 / n_pieces | width < 1e-300
  is_listed <- bars$n <= most_rows / nrow(bars) | too_narrow | !is.finite(bars$high - bars$low)
  piece[is_listed] <- name_sql(db, "x")
  finer <- count_bars(db, numbers, case_sql(within, seq_along(within)), case_sql(within, piece))
  if (!identical(sum_weights(as.integer(finer$bar), nrow(bars), finer$n), bars$n)) {
    stop_changed(db)
  }
  finer
}
