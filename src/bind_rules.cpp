#include <algorithm>
#include <string>
#include <string_view>

#include "bindings.h"

namespace {

bool may_be_term(SEXP node, int depth_left) {
  if (TYPEOF(node) != LANGSXP && TYPEOF(node) != LISTSXP) return TYPEOF(node) != CPLXSXP;
  if (depth_left == 0) return false;
  for (; node != R_NilValue; node = CDR(node)) {
    if (!may_be_term(CAR(node), depth_left - 1)) return false;
  }
  return true;
}

}  // namespace

// Splits parsed expressions at `&`, through any brackets, and drops each `TRUE`. Nothing is
// evaluated. A term that is nested too deep, or holds a complex number, is invalid and could not be
// hashed, so it becomes NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_split_conjunctions(const Rcpp::List& expressions) {
  SEXP conjunction = Rf_install("&");
  SEXP bracket = Rf_install("(");
  std::vector<SEXP> terms;
  std::vector<int> rules;
  std::vector<SEXP> pending;
  for (int rule = 0; rule < expressions.size(); ++rule) {
    pending.push_back(expressions[rule]);
    while (!pending.empty()) {
      SEXP node = pending.back();
      pending.pop_back();
      const bool is_call = TYPEOF(node) == LANGSXP;
      if (is_call && CAR(node) == conjunction && Rf_length(node) == 3) {
        pending.insert(pending.end(), {CADDR(node), CADR(node)});
      } else if (is_call && CAR(node) == bracket && Rf_length(node) == 2) {
        pending.push_back(CADR(node));
      } else if (TYPEOF(node) != LGLSXP || LOGICAL_ELT(node, 0) != 1) {
        constexpr int kDeepestTerm = 16;
        terms.push_back(may_be_term(node, kDeepestTerm) ? node : R_NilValue);
        rules.push_back(rule + 1);
      }
    }
  }
  return druid::build_safely([&] {
    const Rcpp::List calls = druid::wrap_each<VECSXP>(terms, [](SEXP term) { return term; });
    return Rcpp::List::create(Rcpp::Named("call") = calls, Rcpp::Named("rule") = rules);
  });
}

// Each string in quotes, or NA if it may need escapes. encodeString() is slow, and leaves most
// labels as they are.
// [[Rcpp::export(rng = false)]]
SEXP cpp_quote_plain(const Rcpp::CharacterVector& strings) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  std::string quoted;
  return druid::build_safely([&] {
    return druid::wrap_each<STRSXP>(strings, [&](SEXP own) {
      const std::string_view text(CHAR(own), LENGTH(own));
      if (own == NA_STRING || !std::all_of(text.begin(), text.end(), is_plain)) return NA_STRING;
      return Rf_mkChar(quoted.assign(1, '"').append(text).append(1, '"').c_str());
    });
  });
}

// Joins consecutive runs of `text[pieces]`, of the given lengths. An empty run gives `empty`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_join_runs(const Rcpp::CharacterVector& text, const Rcpp::IntegerVector& pieces,
                   const Rcpp::IntegerVector& lengths, const std::string& separator,
                   const std::string& empty) {
  std::vector<const char*> utf8;
  for (SEXP piece : text) utf8.emplace_back(Rf_translateCharUTF8(piece));
  std::string line;
  return druid::build_safely([&] {
    Rcpp::CharacterVector joined(lengths.size());
    const int* piece = pieces.begin();
    constexpr R_xlen_t kRunsBetweenChecks = 1 << 16;
    for (R_xlen_t run = 0; run < joined.size(); ++run) {
      line = lengths[run] == 0 ? empty : utf8[*piece++ - 1];
      for (int i = 1; i < lengths[run]; ++i) line.append(separator).append(utf8[*piece++ - 1]);
      SET_STRING_ELT(joined, run,
                     Rf_mkCharLenCE(line.data(), static_cast<int>(line.size()), CE_UTF8));
      if ((run + 1) % kRunsBetweenChecks == 0) R_CheckUserInterrupt();
    }
    return joined;
  });
}
