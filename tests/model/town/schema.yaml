name: town
entities:
  hero: {fields: {position: position}}
