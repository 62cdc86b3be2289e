# yaml-language-server: $schema=topology.schema.json
# Publishes a paper from feeds: at 08:30, and for each file in the inbox, such as `myelin send now` writes.
# `myelin run --until-idle` makes the first. Read it in data/kernel/paper/latest.html.
# An editor's files are desk.yaml, rules/, prompts/ and templates/. After an edit, run `myelin test`.
#
# One object, the edition, goes from stage to stage. A stage splits it into stories, works on each
# alone, and gathers them onto it again. A story that gains `out` moves to the edition's left_out.

models:
  default:
    provider: ollama
    model: "${MYELIN_MODEL:-qwen3:4b-instruct}"
    context: 4096
    options: {temperature: 0.3}

apps:
  feed: {}

nodes:
  # 1. Collect

  - {id: morning, type: schedule, config: {cron: "30 8 * * *"}}

  - id: desk
    type: template
    watch: [schedule/tick.json, "inbox/*.json"]
    emit: "run/desk/*.yaml"
    output_schema: schemas/desk.yaml
    config: {template_file: desk.yaml}

  - id: open
    type: set
    watch: "run/desk/*.yaml"
    emit: "run/opened/*.json"
    config:
      steps:
        - desk: 'extend(doc, {feeds: flatten([doc.feeds ?? []])})'
          date: now.Format("Monday 2 January 2006")
          time: now.Format("15:04")
          stamp: now.Format("2006-01-02_150405")
          clock: now.UnixMilli()
          stages: "[]"
      drop: [feeds, follow_links, search, max_topics, max_stories, same_topic, sections]

  - id: each-feed
    type: split
    watch: "run/opened/*.json"
    emit: "run/feeds/*.json"
    config: {items: "map(doc.desk.feeds, ({url: #}))"}

  - id: fetch
    type: call
    watch: "run/feeds/*.json"
    emit: "run/fetched/*.json"
    concurrency: 4
    config: {tool: feed.fetch, args: {url: "{{.doc.url}}"}, into: feed}

  - id: all-feeds
    type: gather
    watch: "run/fetched/*.json"
    emit: "run/collected/*.json"
    config: {onto: "run/opened/*.json"}

  # 2. Merge duplicates, and sort into sections

  - id: topics
    type: set
    watch: "run/collected/*.json"
    emit: "run/topics/*.json"
    config:
      steps:
        - stage: '"Collect"'
          # The first item of every feed, then the second of every feed, and so on.
          found: |
            doc.items
            | map(map(.doc.feed.result.items ?? [], ({
                rank: #index, title: .title != "" ? .title : .text != "" ? excerpt(.text, 80) : "An empty item",
                link: .link, domain: domain(.link), text: excerpt(.text, 1500)})))
            | flatten() | groupBy(.rank) | values() | sortBy(#[0].rank) | flatten()
          # Any part of a feed's address but its host may hold a key, so a feed goes by its place in the list.
          left_out: |
            doc.desk.feeds
            | map(let url = #; {place: #index + 1, feed: find(doc.items, .doc.url == url).doc.feed})
            | filter(.feed.status != "done")
            | map(({title: "Feed " + string(.place), stage: "Collect", reason: .feed.error ?? "it could not be fetched"}))
        - groups: alike(map(doc.found, .title), doc.desk.same_topic)
        - stories: |
            take(doc.groups, min(50, doc.desk.max_topics))
            | map(let sources = map(#, doc.found[#]); {
                id: "story-" + string(#index + 1), title: sources[0].title, text: sources[0].text, sources: sources})
          over: max(0, len(doc.groups) - min(50, doc.desk.max_topics))
        - left_out: |
            concat(doc.left_out, doc.over == 0 ? [] : [{
              title: string(doc.over) + " more", stage: "Collect", reason: "max_topics is " + string(doc.desk.max_topics)}])
          counts: |
            [{name: "Feeds read", count: len(doc.desk.feeds) - len(doc.left_out)},
             {name: "Items", count: len(doc.found)},
             {name: "Topics", count: len(doc.groups)},
             {name: "Researched", count: len(doc.stories)}]
        - &clock
          stages: "concat(doc.stages, [{name: doc.stage, seconds: round((now.UnixMilli() - doc.clock) / 100) / 10}])"
          clock: now.UnixMilli()
      drop: [items, missing, found, groups, over]

  - id: each-topic
    type: split
    watch: "run/topics/*.json"
    emit: "run/topic/*.json"
    config: &stories
      items: "map(doc.stories, extend(#, {desk: doc.desk}))"
      max_parts: 50

  - id: sort
    type: prompt
    watch: "run/topic/*.json"
    emit: "run/sorted/*.json"
    config:
      prompt_file: prompts/sort.txt
      schema: {type: object, properties: {section: {type: string, maxLength: 30}}, required: [section]}
      otherwise: "{}"
      into: sorted

  # 3. Research. A page or a search that fails only gives less to write from.

  - id: follow
    type: switch
    watch: "run/sorted/*.json"
    config:
      cases:
        - {when: 'doc.desk.follow_links && doc.sources[0].domain != ""', emit: "run/linked/*.json"}
        - {emit: "run/read/*.json"}

  - id: article
    type: call
    watch: "run/linked/*.json"
    emit: "run/read/*.json"
    concurrency: 4
    config: {tool: http.fetch, args: {url: "{{(index .doc.sources 0).link}}"}, into: page}

  - id: to-search
    type: switch
    watch: "run/read/*.json"
    config:
      cases:
        - {when: doc.desk.search, emit: "run/for-search/*.json"}
        - {emit: "run/searched/*.json"}

  - id: search
    type: call
    watch: "run/for-search/*.json"
    emit: "run/searched/*.json"
    concurrency: 4
    config: {tool: web.search, args: {query: "{{.doc.title}}"}, into: search}

  - id: dossier
    type: set
    watch: "run/searched/*.json"
    emit: "run/dossier/*.json"
    config:
      steps:
        - text: 'len(doc.page.result.text) > len(doc.text) ? excerpt(doc.page.result.text, 1500) : doc.text'
          section: |
            let sections = doc.desk.sections;
            let hits = map(sections, len(mentions(doc.title + " " + doc.text, .keywords)));
            let named = mentions(doc.sorted.section, map(sections, .name));
            len(named) == 1 ? named[0] : sections[max(hits) > 0 ? findIndex(hits, # == max(hits)) : -1].name
        - sources: |
            concat([extend(doc.sources[0], {text: doc.text})], doc.sources[1:],
              (doc.search.result.results ?? [])
              | filter(coverage(doc.title, [.title, .text]) >= 0.5)
              | map(({title: .title, link: .url, domain: domain(.url), text: excerpt(.text, 500)})))
        - material: excerpt(join(uniq(map(doc.sources, .text)), "\n\n"), 2000)
      drop: [page, search]

  # 4. Is it worth writing?

  - id: gate
    type: score
    watch: "run/dossier/*.json"
    emit: "run/gate/*.json"
    config:
      rules_file: rules/gate.yaml
      precedent: {like: "{{.doc.title}}", id: "{{(index .doc.sources 0).link}} {{.doc.title}}", down: 18, up: 12, for: 14d}

  - id: all-topics
    type: gather
    watch: "run/gate/*.json"
    emit: "run/gated/*.json"
    config: {onto: "run/topics/*.json"}

  - id: commission
    type: set
    watch: "run/gated/*.json"
    emit: "run/commissioned/*.json"
    config:
      steps:
        - stage: '"Research and gate"'
        # Each story as it came back from a score node, or why it did not.
        - &scored
          stories: |
            map(doc.stories,
              let story = #; let part = "." + string(#index + 1);
              let back = find(doc.items, .doc.id == story.id).doc;
              let against = map(filter(back.score.reasons ?? [], .veto || .add < 0), .reason);
              let past = back.score.precedent.add < 0 ? ["similar topics were turned down before"] : [];
              let total = back.score.vetoed ? [] : ["it scored only " + string(back.score.total)];
              extend(back ?? story, {desk: nil, out:
                back == nil ? (find(doc.missing, .status == "failed" && .key endsWith part).reason ?? "its work was set aside") :
                back.score.passed ? nil : join(concat(against, past, total), "; ")}))
        - &sift
          stories: filter(doc.stories, .out == nil)
          left_out: "concat(doc.left_out, map(filter(doc.stories, .out != nil), ({title: .title, stage: doc.stage, reason: .out})))"
        - counts: 'concat(doc.counts, [{name: "Passed the gate", count: len(doc.stories)}])'
          stories: 'map(doc.stories, extend(#, {out: #index < doc.desk.max_stories ? nil : "max_stories is " + string(doc.desk.max_stories)}))'
        - *sift
        - *clock
      drop: [items, missing]

  # 5. Write the three parts side by side. Only a part that fails goes round again.

  - id: each-part
    type: split
    watch: "run/commissioned/*.json"
    emit: "run/brief/*.json"
    config:
      items: |
        flatten(map(doc.stories, let story = #;
          map(["title", "summary", "body"], ({id: story.id, part: #, title: story.title, material: story.material}))))
      max_parts: 150

  - id: write
    type: prompt
    watch: "run/brief/*.json"
    emit: "run/draft/*.json"
    concurrency: 3
    config:
      system: You write for a newspaper, in plain text. Give only the text that is asked for.
      prompt_file: prompts/write.txt
      otherwise: no model answered
      into: draft

  - id: tidy
    type: set
    watch: "run/draft/*.json"
    emit: "run/copy/*.json"
    config:
      steps:
        - copy: 'doc.part == "title" ? trim(trimPrefix(trim(doc.draft.text), "Headline:"), "\"*# ") : trim(doc.draft.text)'

  - id: judge
    type: score
    watch: "run/copy/*.json"
    emit: "run/part/*.json"
    config: {rules_file: rules/draft.yaml, rejected: "run/refused/*.json"}

  - id: feedback
    type: set
    watch: "run/refused/*.json"
    emit: "run/feedback/*.json"
    config:
      steps:
        - faults: join(map(filter(doc.score.reasons, .veto || .add < 0), .reason), "; ")

  - id: again
    type: switch
    watch: "run/feedback/*.json"
    config:
      cases:
        - {when: doc.draft.otherwise, emit: "run/part/*.json"}
        - {when: round < 3, emit: "run/brief/*.json"}
        - {emit: "run/part/*.json"}

  - id: all-parts
    type: gather
    watch: "run/part/*.json"
    emit: "run/parts/*.json"
    config: {onto: "run/commissioned/*.json"}

  - id: assemble
    type: set
    watch: "run/parts/*.json"
    emit: "run/written/*.json"
    config:
      steps:
        - stage: '"Write"'
          stories: |
            map(doc.stories,
              let story = #;
              let parts = filter(map(doc.items, .doc), .id == story.id);
              let failed = find(parts, !.score.passed && !.draft.otherwise);
              extend(story, {
                written: any(parts, .draft.otherwise) ? nil : fromPairs(map(parts, [.part, .copy])),
                out: failed != nil ? "its " + failed.part + " failed three attempts: " + failed.faults :
                  len(parts) < 3 ? "work on a part was set aside; myelin status says why" : nil}))
        - *sift
        - *clock
      drop: [items, missing]

  # 6. Review

  - {id: each-story, type: split, watch: "run/written/*.json", emit: "run/story/*.json", config: *stories}

  - id: to-review
    type: switch
    watch: "run/story/*.json"
    config:
      cases:
        - {when: doc.written != nil, emit: "run/for-expert/*.json"}
        - {emit: "run/checked/*.json"}

  - id: expert
    type: prompt
    watch: "run/for-expert/*.json"
    emit: "run/for-facts/*.json"
    config:
      prompt_file: prompts/expert.txt
      schema: {type: object, properties: {verdict: {enum: [publish, reject]}}, required: [verdict]}
      otherwise: "{}"
      into: expert

  - id: facts
    type: prompt
    watch: "run/for-facts/*.json"
    emit: "run/checked/*.json"
    config:
      prompt_file: prompts/facts.txt
      schema: {type: object, properties: {verdict: {enum: [supported, invented]}}, required: [verdict]}
      otherwise: "{}"
      into: facts

  # What a model did not both write and check gives way to the source's own words.
  - id: proof
    type: set
    watch: "run/checked/*.json"
    emit: "run/proof/*.json"
    config:
      steps:
        - extractive: doc.expert.verdict == nil || doc.facts.verdict == nil
        - title: "doc.extractive ? doc.title : doc.written.title"
          summary: 'doc.extractive ? excerpt(doc.text != "" ? doc.text : doc.material, 200) : doc.written.summary'
          body: 'doc.extractive ? excerpt(doc.text != "" ? doc.text : doc.material, 900) : doc.written.body'
        - sources: |
            let near = doc.sources
              | map(extend(#, {relevance: coverage([doc.title, doc.summary], [.title, .text])}))
              | filter(.relevance >= 0.25) | sortBy(.relevance, "desc");
            uniq(map(near, .domain)) | take(4) | map(let site = #; find(near, .domain == site))

  - id: verdict
    type: score
    watch: "run/proof/*.json"
    emit: "run/approved/*.json"
    config: {rules_file: rules/review.yaml, rejected: "run/final/*.json"}

  # 7. The publishing gate, and duplicates and sections once more

  - id: publish
    type: score
    watch: "run/approved/*.json"
    emit: "run/final/*.json"
    config: {rules_file: rules/publish.yaml}

  - id: all-stories
    type: gather
    watch: "run/final/*.json"
    emit: "run/reviewed/*.json"
    config: {onto: "run/written/*.json"}

  - id: settle
    type: set
    watch: "run/reviewed/*.json"
    emit: "run/settled/*.json"
    config:
      steps:
        - stage: '"Review"'
        - *scored
        - *sift
        - stories: |
            alike(map(doc.stories, .title + " " + .summary), doc.desk.same_topic)
            | map(let lead = doc.stories[#[0]];
                map(#, extend(doc.stories[#], {out: #index == 0 ? nil : "it repeats “" + lead.title + "”"})))
            | flatten()
        - *sift
        # A story moves if another section has two more of its keywords than its own has.
        - stories: |
            map(doc.stories,
              let story = #; let sections = doc.desk.sections;
              let hits = map(sections, len(mentions(story.title + " " + story.body, .keywords)));
              let own = hits[findIndex(sections, .name == story.section)];
              {id: story.id, title: story.title, summary: story.summary, body: story.body, extractive: story.extractive,
               section: max(hits) >= own + 2 ? sections[findIndex(hits, # == max(hits))].name : story.section,
               sources: map(story.sources, ({title: .title, link: .link, domain: .domain}))})
        - *clock
      drop: [items, missing]

  # 8. The paper

  - id: to-overview
    type: switch
    watch: "run/settled/*.json"
    config:
      cases:
        - {when: "len(doc.stories) > 1 && none(doc.stories, .extractive)", emit: "run/for-overview/*.json"}
        - {emit: "run/ready/*.json"}

  - id: overview
    type: prompt
    watch: "run/for-overview/*.json"
    emit: "run/ready/*.json"
    config: {prompt_file: prompts/overview.txt, otherwise: no model answered, into: draft}

  - id: paper
    type: set
    watch: "run/ready/*.json"
    emit: ["paper/{{.doc.stamp}}_*.json", paper/latest.json]
    config:
      steps:
        - stage: '"Paper"'
          edition: 'all(doc.stories, .extractive) ? "extractive" : any(doc.stories, .extractive) ? "mixed" : "written"'
          # The model's overview is used only if it keeps to the stories' own words and numbers.
          overview: |
            let draft = excerpt(doc.draft.text, 500);
            let told = join(map(doc.stories, .title + " " + .summary + " " + .body), " ");
            let sound = !doc.draft.otherwise && coverage(draft, told) >= 0.75
              && all(findAll(draft, `\d+`), # in findAll(told, `\d+`));
            len(doc.stories) == 0 ? "No story reached the paper today." :
              sound ? draft : "In this edition: " + join(map(take(doc.stories, 3), trimSuffix(.title, ".")), "; ") + "."
          highlights: take(concat(filter(doc.stories, len(.sources) > 1), filter(doc.stories, len(.sources) <= 1)), 3)
          sections: |
            doc.desk.sections
            | map(let section = .name; {name: section, stories: filter(doc.stories, .section == section)})
            | filter(len(.stories) > 0)
          counts: |
            concat(doc.counts, [{name: "Published", count: len(doc.stories)},
              {name: "Written by a model", count: count(doc.stories, !.extractive)}])
        - *clock
      drop: [desk, draft, stories, stage, clock]

  - id: page
    type: template
    watch: paper/latest.json
    emit: ["paper/{{.doc.stamp}}_{{.from.paper.key}}.html", paper/latest.html]
    config: {template_file: templates/paper.html.tmpl}

  - id: plain
    type: template
    watch: paper/latest.json
    emit: ["paper/{{.doc.stamp}}_{{.from.paper.key}}.txt", paper/latest.txt]
    config: {template_file: templates/paper.txt.tmpl}

  - {id: sweep, type: terminal, watch: "run/**", config: {ttl_sec: 43200}}
