#include <deque>
#include <set>

#include "judge/verdict.h"
#include "pages/run_view.h"
#include "report/json_values.h"
#include "server/places.h"
#include "store/runs.h"
#include "support.h"
#include "sys/files.h"

namespace {

model::Run drawn_run(const support::Draw& draw, const sys::Strings& files) {
  std::vector<model::Attempt> attempts;
  model::ExpectationList list{.name = "known"};
  for (int i = draw.below(8); i >= 0; --i) {
    attempts.push_back(support::attempt_of({draw.one_of<std::string>({"PASS: a", "FAIL: a", "FAIL: b"})},
                                           {draw.one_of(files), draw.one_of<std::string>({"gcc", "llvm"})}));
    if (draw.below(3) == 0)
      list.entries.push_back({.file = draw.below(3) == 0 ? "gdb.x/*" : draw.one_of(files), .checks = {"a"}});
  }
  model::Run run = support::run_of(attempts);
  run.expectations = {{.name = "empty"}, list};
  return run;
}

TEST(RunPart, IsJudgedAsInTheWholeRun) {
  const sys::TempDir directory;
  const store::Database database(directory.path() / "db");
  EXPECT_TRUE(support::always([&](const support::Draw& draw) {
    const sys::Strings files = {"gdb.x/a.exp", "gdb.x/a.exp\"\\", "gdb.y/" + draw.bytes()};
    const model::JudgedRun whole = judge::judged(drawn_run(draw, files));
    store::save_run(database, whole, store::logs_in({}));
    const std::string file = draw.one_of(files);
    const auto part = judge::judged(
        store::load_part(database, whole.run.id, {file}, store::Entries::all).value_or(model::Run()));
    const auto lean = judge::judged(
        store::load_part(database, whole.run.id, {file}, store::Entries::applying).value_or(model::Run()));
    if (pages::summary_of(lean).jobs != pages::summary_of(part).jobs) return false;
    const auto jobs_in = [](const model::JudgedRun& judged, const std::string& only) {
      codec::Json jobs = codec::Json::array();
      for (const auto& job : judged.judgement.jobs) {
        if (only.empty() || job.key().file == only) jobs.push_back(report::job_json(job));
      }
      return jobs;
    };
    const pages::RunSummary summary = pages::summary_of(whole);
    return jobs_in(part, "") == jobs_in(whole, file) &&
           store::load_run(database, whole.run.id) == whole.run &&
           store::load_lists(database, whole.run.id) == whole.run.expectations &&
           pages::decode_summary(encode(summary)) == summary;
  }));
}

class Places : public testing::Test {
 protected:
  struct Client final : server::Occupant {
    explicit Client(server::Places& all) : places(&all) {}
    void close() override {
      is_open = false;
      places->leave(*this);
    }

    server::Places* places;
    bool is_open = true;
  };

  Client& enter(const std::string& address = "a") {
    Client& client = clients_.emplace_back(places_);
    client.client = address;
    places_.enter(client);
    return client;
  }

  std::string ask(const std::string& address, server::Lane lane) {
    return support::error_of([&] { places_.admit(enter(address), lane); });
  }

  server::Places places_{200, 100};
  std::deque<Client> clients_;
};

TEST_F(Places, StrangersShareTheirOwnLaneAndNoOther) {
  for (int i = 0; i < 64; ++i) ASSERT_EQ(ask("a", server::Lane::anyone), "");
  EXPECT_EQ(ask("a", server::Lane::anyone), "64 requests from a are already waiting");
  for (int i = 0; i < 64; ++i) ASSERT_EQ(ask("b", server::Lane::anyone), "");
  EXPECT_EQ(ask("c", server::Lane::anyone), "128 requests are already waiting");
  for (const auto lane : {server::Lane::upload, server::Lane::token_holder, server::Lane::health})
    EXPECT_EQ(ask("a", lane), "");
}

TEST_F(Places, TheStrangerWhoKeptTheServerWaitingLongestGoes) {
  places_.admit(enter(), server::Lane::anyone);
  places_.admit(enter(), server::Lane::token_holder);
  places_.hold_reply(clients_[1], 1000);
  while (clients_.size() < 200) enter();
  places_.note_progress(clients_[2]);
  enter();
  for (size_t i = 0; i < clients_.size(); ++i) EXPECT_EQ(clients_[i].is_open, i != 3) << i;
}

}  // namespace
