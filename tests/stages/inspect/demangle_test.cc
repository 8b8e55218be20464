#include "stages/inspect/demangle.h"

#include "stages/inspect/tally.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("C++ names and both of Rust's manglings are demangled, with a file and a suffix left as they are") {
  CHECK(demangled("src/a.cc;_ZN2ns1fEi/1") == "src/a.cc;ns::f(int)/1");
  CHECK(demangled("_ZN4core3fmt5write17h0123456789abcdefE") == "core::fmt::write");
  CHECK(demangled("app.1a2b-cgu.0;_RNvCs1234_3app5parse") == "app.1a2b-cgu.0;app::parse");
  for (const char* name : {"i", "main", "_Z", "_Rx", "a.c:f", ""}) CHECK(demangled(name) == name);
}

TEST_CASE("a name that would expand without bound stays mangled") {
  std::string name = "_Z1f1AIiiE";
  for (const char previous : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    name += fmt::format("S_IS{0}_S{0}_E", previous);
  CHECK(demangled(name.substr(0, 20)) == "f(A<int, int>, A<A<int, int>, A<int, int> >)");
  CHECK(demangled(name) == name);
}

TEST_CASE("a function is wanted by its whole name, in any spelling") {
  for (const char* spelling : {"a.cc;_ZN2ns1fEi", "_ZN2ns1fEi", "ns::f(int)", "ns::f"})
    CHECK(Tally(spelling).wants("a.cc;_ZN2ns1fEi"));
  for (const char* spelling : {"", "f", "ns", "ns::f(long)"})
    CHECK(!Tally(spelling).wants("a.cc;_ZN2ns1fEi"));
  CHECK(Tally("parse").wants("parse/1"));
  CHECK(Tally("ns::f").wants("_ZN2ns1fIiEEvT_"));
  CHECK(Tally("app::parse").wants("_RINvCs1234_3app5parsehE"));
  CHECK(Tally("app::Parser::next").wants("_RNvMCs1234_3appNtB2_6Parser4next"));
  CHECK(Tally("app::Parser::next").wants("_RNvXCs1234_3appNtB2_6ParserNtB2_4Read4next"));
  CHECK(!Tally("ns::operator").wants("_ZN2nsltENS_1AES0_"));
}

}  // namespace
}  // namespace profuse::testing
