#include "tests/support/check.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

std::string read_back(const std::string& records) {
  return data_of(merge_files({section_with(records)}).output);
}

TEST_CASE("every record of a tracefile is read, in any order and with any key repeated") {
  CHECK(read_back("DA:2,1;DA:0,0;DA:2,4,c2Vl") == "SF:a.c;DA:0,0;DA:2,5,c2Vl");
  CHECK(read_back("FNDA:2,f(int, char);FN:3,f(int, char);FN:1,9,g;FN:4,5") ==
        "SF:a.c;FN:1,9,g;FN:3,f(int, char);FN:4,5;FNDA:0,g;FNDA:2,f(int, char);FNDA:0,5");
  CHECK(read_back("FNL:7,3,8;FNA:7,1,b;FNA:7,2,a,1;FNL:0,9;FNA:0,0,c") ==
        "SF:a.c;FN:3,8,a,1;FN:3,8,b;FN:9,c;FNDA:2,a,1;FNDA:1,b;FNDA:0,c");
  CHECK(read_back("BRDA:1,eU4294967295,a, b,-;BRDA:1,f0,0,2;BRDA:1,0,0,-;BRDA:1,0,00,0") ==
        "SF:a.c;BRDA:1,f0,0,2;BRDA:1,0,00,0;BRDA:1,eU4294967295,a, b,-");
  CHECK(read_back("BA:5,2;BA:6,0;BA:5,1") == "SF:a.c;BRDA:5,0,0,1;BRDA:5,0,1,0;BRDA:6,0,0,-");
  CHECK(read_back("MCDC:4,U2,f,0,1,g(x, y);MCDC:4,2,t,3,1,g(x, y);VER:r 7") ==
        "SF:a.c;VER:r 7;MCDC:4,2,t,3,1,g(x, y);MCDC:4,U2,f,0,1,g(x, y)");
  CHECK(read_back("LF:NaN;BFH:3;# note;;DA:1,1") == "SF:a.c;DA:1,1");
}

TEST_CASE("totals with no lines behind them are not lost in silence") {
  const Outcome outcome = merge_files({section_with("LF:0;LH:0"), section_with("LF:7;LH:4")}, one_thread());
  CHECK(outcome.said == Has("line 1: the section for a.c has totals but no lines"));
  CHECK(outcome.report.diagnostics.at(0).count == 1);
}

TEST_CASE("a test name holds for the sections after it, and a path is never tidied") {
  const std::string file =
      "KF:./a.c\nend_of_record\nTN:one-1\nSF:a.c\nTN:two\nend_of_record\nend_of_record\n"
      "SF:C:\\a.c\nend_of_record\nTN:\nSF:x/../a.c\nend_of_record\n";
  CHECK(data_of(merge_files({file}).output) == "SF:./a.c;TN:two;SF:C:\\a.c;TN:one-1;SF:a.c;SF:x/../a.c");
}

TEST_CASE("a tracefile as people save it gives the result of a clean one") {
  Random random(1);
  const std::string clean = random_tracefile(random, 3, 3, "test");
  const std::string mark = "\xef\xbb\xbf";
  const std::string expected = merge_files({{clean, 2}}).output;
  for (const std::string& saved :
       {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \t\n\n  "), mark + clean,
        "\n# made by hand\n" + clean, std::string(trim_end(clean))}) {
    const Outcome outcome = merge_files({saved, saved}, one_thread());
    CHECK(outcome.output == expected);
    CHECK(outcome.said == "");
  }
  CHECK(merge_files({mark + clean + mark + clean}).output == expected);
  CHECK(merge_files({replaced(clean, "\n", "\r")}).said == Has("CR line ends"));
}

TEST_CASE("a bad record is named with its line") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"XY:1", "'XY:1' is no record"},
      {"da:1,1", "'da:1,1' is no record"},
      {"DA:2", "'DA:2' is not DA:LINE,COUNT"},
      {"DA:2,NaN", "the count 'NaN' is not a number"},
      {"DA:2,-", "the count '-' is not a number"},
      {"DA:2,1,a,b", "'DA:2,1,a,b' is not"},
      {"DA:4294967296,1", "4294967296 is above"},
      {"FN:-1,f", "'FN:-1,f' is not FN:LINE"},
      {"FN:1,", "'FN:1,' is not"},
      {"FNDA:undefined,f", "the count 'undefined'"},
      {"FNA:3,1,f", "no FNL:3 comes before"},
      {"FNL:0,2", "the section already has an FNL:0"},
      {"BRDA:1,0,1", "'BRDA:1,0,1' is not"},
      {"BRDA:1,x0,1,1", "'BRDA:1,x0,1,1' is not"},
      {"BA:1,3", "'BA:1,3' is not"},
      {"MCDC:1,2,t,1,2,a", "'MCDC:1,2,t,1,2,a' is not"},
      {"MCDC:1,2,y,1,0,a", "'MCDC:1,2,y,1,0,a' is not"},
      {std::string("FN:1,f\0g", 8), "the text holds a NUL"},
      {"SF:b.c", "the section for b.c starts here, but the one before it has no end"},
      {"end_of_recordTN:", "a newline is missing"}};
  for (const auto& [record, cause] : faults)
    CHECK(merge_files({section_with("FNL:0,1;" + record)}).said == Has("line 3: " + cause));
  const std::string good = section_with("DA:1,1");
  CHECK(merge_files({good + "SF:b.c\nDA:1,"}).said == Has("line 4: truncated file: the section for b.c"));
  CHECK(merge_files({good + "DA:1,1\n"}).said == Has("line 4: 'DA:1,1' is outside any section"));
  CHECK(merge_files({good + "SF:\nend_of_record\n"}).said == Has("line 4: the SF line has no path"));
}

TEST_CASE("a function of a text profile may be named as a record of a tracefile is") {
  CHECK(merge_files({std::string("SF:100:10\n 1: 10\n")}).report.output.format == Has("sample"));
  CHECK(merge_files({std::string("SF:f\n1\n1\n5\n")}).report.output.format == Has("indexed"));
}

}  // namespace
}  // namespace profuse::testing
