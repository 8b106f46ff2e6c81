# Figures and lists as text. None depends on the session's options for numbers.

format_count <- function(n) {
  formatC(n, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

count_of <- function(n, noun, nouns = paste0(noun, "s")) {
  paste(format_count(n), if (n == 1) noun else nouns)
}

format_ratio <- function(hits, cases) {
  paste0(format_count(hits), "/", format_count(cases))
}

format_figure <- function(x, digits = 3) {
  vapply(x, function(own) {
    whole_digits <- if (is.finite(own) && own != 0) floor(log10(abs(own))) + 1 else 0
    scientific <- whole_digits > 12 || whole_digits < -4
    format(
      own, digits = min(max(digits, if (!scientific) whole_digits), 15), big.mark = ",",
      decimal.mark = ".", scientific = scientific
    )
  }, "", USE.NAMES = FALSE)
}

format_fixed <- function(x, decimals, flag = "") {
  decimals <- max(decimals, 0)
  # Adding 0 takes the sign off what rounds to nothing.
  formatC(round(x, decimals) + 0, decimals, 1, "f", flag, big.mark = ",", decimal.mark = ".")
}

format_percent <- function(share) {
  paste0(format_figure(100 * share), "%")
}

format_share <- function(share) {
  percent <- 100 * share
  # Rounding never makes a share look like none or all.
  near_end <- (percent > 0 & percent < 9.95) | (percent >= 99.5 & percent < 100)
  text <- sprintf(c("%.0f%%", "%.1f%%")[1 + near_end %in% TRUE], percent)
  text[percent > 0 & percent < 0.1] <- "<0.1%"
  text[percent > 99.9 & percent < 100] <- ">99.9%"
  replace(text, is.na(share), "NA")
}

# Shares of one row, with the digits that tell the highest from the lowest.
format_shares <- function(shares) {
  text <- format_share(shares)
  ends <- c(which.min(shares), which.max(shares))
  for (digits in 1:3) {
    if (length(unique(text[ends])) == length(unique(shares[ends])) && !"<0.1%" %in% text[ends[2]]) {
      break
    }
    text <- ifelse(is.na(shares), "NA", sprintf("%.*f%%", digits, 100 * shares))
  }
  replace(text, shares %in% 0, "0%")
}

format_p <- function(p) {
  text <- sprintf(c("%.2g", "%.0e")[1 + (p < 0.001) %in% TRUE], p)
  # Rounding never carries a p-value across the level.
  text[p < significance_level & text == "0.05"] <- "0.049"
  replace(text, which(p < 1e-300), "<1e-300")
}

# "a, b and c". Past the `most`, the rest are counted as `others`.
list_words <- function(words, most = 5, others = "others", last = "and") {
  if (length(words) > most) {
    words <- c(words[seq_len(most - 1)], paste(format_count(length(words) - most + 1), others))
  }
  n <- length(words)
  if (n > 1) paste(toString(words[-n]), last, words[[n]]) else words
}

# A label that occurs twice gets its code beside it.
tell_apart <- function(labels, codes, among = labels) {
  is_shared <- labels %in% among[duplicated(among)]
  replace(labels, is_shared, sprintf("%s (%s)", labels, codes)[is_shared])
}

# Long labels often differ only at their ends, so they lose their middles.
elide <- function(text, longest, mark = "...") {
  is_long <- nchar(text) > longest
  if (any(is_long)) {
    long <- text[is_long]
    n_kept <- longest - nchar(mark)
    n_last <- n_kept %/% 2
    text[is_long] <- paste0(
      substr(long, 1, n_kept - n_last), mark, substring(long, nchar(long) - n_last + 1)
    )
  }
  text
}

short_labels <- function(text, width = 30) {
  make.unique(elide(text, width), sep = " #")
}
