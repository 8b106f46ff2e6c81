# The quickest way that we know to get both confidences of every rule from arules. It counts the
# discriminating rules and stops there, since arules cannot select the outstanding ones.

arules_count <- function(populations, min_support, min_confidence, min_power, max_length) {
  baskets <- lapply(populations, arules::transactions)
  overall <- lapply(baskets, arules::itemFrequency)
  usable <- pmin(overall[[1]], overall[[2]]) >= min_support
  narrow <- lapply(baskets, function(basket) basket[, usable])
  found <- lapply(narrow, arules::eclat,
    parameter = list(support = min_support, maxlen = min(max_length, 30)),
    control = list(verbose = FALSE)
  )
  bodies <- found[[1]][!is.na(arules::match(found[[1]], found[[2]]))]

  # A head for each row and a body for each column, the empty body first. eclat()'s own lists of
  # rows would be quicker, but they lose rows.
  confidences <- lapply(1:2, function(p) {
    covered <- arules::supportingTransactions(bodies, narrow[[p]])@data
    hits <- as.matrix((baskets[[p]]@data * 1) %*% covered)
    cbind(overall[[p]], hits / rep(diff(covered@p), each = nrow(hits)))
  })
  columns <- as.character(arules::itemInfo(baskets[[1]])$variables)
  same_column <- outer(columns, columns[usable], "==")
  is_rule <- cbind(TRUE, as.matrix(same_column %*% bodies@items@data) == 0)
  high <- do.call(pmax, confidences)
  low <- do.call(pmin, confidences)
  rounding <- 1e-12
  is_confident <- high > 0 & high + rounding >= min_confidence
  sum(is_rule & is_confident & low <= high * (1 - min_power) + rounding)
}

# For each of `runs`, the seconds that arules takes, at most `limit`, and its count if it finished.
# The runs go side by side.
time_arules <- function(runs, limit = 120) {
  suppressPackageStartupMessages(library(arules))
  jobs <- lapply(runs, function(run) {
    parallel::mcparallel({
      arules::transactions(head(run[[1]]))
      taken <- system.time(count <- do.call(arules_count, c(list(run[1:2]), run[-(1:2)])))
      c(seconds = taken[["elapsed"]], count = count)
    })
  })
  end <- Sys.time() + limit
  lapply(jobs, function(job) {
    left <- max(as.double(end - Sys.time(), units = "secs"), 0)
    result <- parallel::mccollect(job, wait = FALSE, timeout = left)[[1]]
    if (is.null(result)) {
      tools::pskill(job$pid, tools::SIGKILL)
      suppressWarnings(parallel::mccollect(job))
      return(c(seconds = limit, count = NA))
    }
    stopifnot(is.numeric(result))
    result
  })
}
