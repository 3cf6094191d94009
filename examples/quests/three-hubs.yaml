# The three-hub zone of Tomai and Salazar (2012). Players take the hubs in order, and each has one
# unordered kill quest and two ordered ones. A hub has the regions of its own quests, and shares
# those that it lists. Its mobs are of one class. docs/quests.md describes every key.
name: Three hubs

hubs:
  farm:  {at: [160, 170], place: Miller's Farm, regions: [ford, ruins]}
  ferry: {at: [400, 170], place: the Ferry, regions: [pass, barrows]}
  fort:  {at: [280, 380], place: the Fort, regions: [orchard, wood]}

regions:
  quarry:  {area: [60, 20, 160, 100], place: the Quarry, split: true}
  wood:    {area: [10, 200, 110, 280], place: the Old Wood, split: true}
  orchard: {area: [120, 250, 220, 330], place: the Orchard, split: true}
  ford:    {area: [230, 50, 330, 130], place: the Ford, split: true}
  ruins:   {area: [230, 180, 330, 260], place: the Ruins, split: true}
  marsh:   {area: [430, 30, 530, 110], place: the Marsh, split: true}
  pass:    {area: [340, 250, 440, 330], place: the Pass, split: true}
  barrows: {area: [400, 340, 500, 420], place: the Barrows, split: true}
  ridge:   {area: [170, 450, 270, 530], place: Windy Ridge, split: true}

mobs:
  goblin:   {class: raider}
  bandit:   {class: raider}
  kobold:   {class: raider}
  wolf:     {class: beast, plural: wolves}
  boar:     {class: beast}
  spider:   {class: beast}
  skeleton: {class: undead}
  ghoul:    {class: undead}
  wraith:   {class: undead}

quests:
  stolen tools:  {hub: farm, kill: goblin, region: quarry, reward: 100}
  lost lambs:    {hub: farm, kill: bandit, region: wood, reward: 110, after: stolen tools}
  bare branches: {hub: farm, kill: kobold, region: orchard, reward: 120, after: lost lambs}
  to the ferry:
    hub: farm
    deliver: ferry
    after: bare branches
    reward: 50
    text: "Take this flour {direction} to {place}."

  safe roads:    {hub: ferry, kill: wolf, region: ford, reward: 130, after: to the ferry}
  winter stores: {hub: ferry, kill: boar, region: marsh, reward: 140, after: safe roads}
  night noises:  {hub: ferry, kill: spider, region: ruins, reward: 150, after: winter stores}
  to the fort:
    hub: ferry
    deliver: fort
    after: night noises
    reward: 50
    text: "Carry this warning from {hub} to {place}."

  signal fires:  {hub: fort, kill: skeleton, region: pass, reward: 160, after: to the fort}
  restless dead: {hub: fort, kill: ghoul, region: ridge, reward: 170, after: signal fires}
  last watch:    {hub: fort, kill: wraith, region: barrows, reward: 180, after: restless dead}

variants:
  shared-1:
    hubs:
      farm:  {regions: ford}
      ferry: {regions: pass}
      fort:  {regions: orchard}
  shared-2: # As above.
