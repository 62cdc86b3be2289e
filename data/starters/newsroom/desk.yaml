# The paper's settings. Each edition reads them as it begins.

name: The Sample Courier

# Addresses, or paths from this folder. The two samples are made up: put your own in their place.
feeds:
  - samples/town.xml
  - samples/wire.json

# true fetches each topic's page. With false, the item's own text serves.
follow_links: false

# true searches for more sources. It needs `web: {search: ADDRESS}` in topology.yaml.
search: false

# Topics, 50 at most, are taken from each feed in turn. Each costs one model call, and a story five or more.
max_topics: 12
max_stories: 6

# Headlines that share this much of their wording, from 0 to 1, are one topic.
same_topic: 0.6

# Keywords sort a topic when the model cannot. What fits no section goes in the last.
sections:
  - name: Science
    expert: a science editor
    keywords: [science, scientists, research, researchers, study, survey, species, climate, space, telescope, health]
  - name: Technology
    expert: a technology editor
    keywords: [software, computer, internet, app, data, code, release, network, robot, broadband]
  - name: Business
    expert: a business editor
    keywords: [business, company, market, prices, jobs, trade, bank, economy, sales, profit]
  - name: Culture and sport
    expert: an arts and sports editor
    keywords: [film, music, book, festival, museum, theatre, football, match, league, season]
  - name: News
    expert: a news editor
    keywords: [council, government, election, president, minister, police, court, vote]
