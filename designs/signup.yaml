# An ordinary sign-up, with most of what a site can have.
version: 1
name: Sign-up
instruction: Create an account for this person.
profile:
  email: ada@example.org
  password: Engine1843!
  birthday: 1815-12-10
  country: United Kingdom
  for business: yes
  company: Analytical Ltd
  plan: Team
  work phone: 02079460000
content:
  - {type: link, label: Help}
  - {type: heading, label: Create your account}
  - type: wizard
    content:
      - type: group
        label: Account
        content:
          - {type: email, label: Email, answer: email, required: true}
          - {type: password, id: password, label: Password, answer: password, required: true, min_length: 8}
          - {type: password, label: Repeat password, answer: password, same_as: password}
          - {type: text, label: Member number, value: A-100, read_only: true}
      - type: group
        label: About you
        content:
          - type: tabs
            content:
              - type: group
                label: Personal
                content:
                  - {type: date, label: Date of birth, answer: birthday, max: 2010-01-01}
                  - {type: select, label: Country, answer: country, options: [France, Norway, United Kingdom]}
              - type: group
                label: Work
                content:
                  - {type: checkbox, id: business, label: This is for a business, answer: for business}
                  - {type: text, label: Company, answer: company, required: true, show: {business: yes}}
          - {type: radio, label: Plan, answer: plan, options: [Free, Team]}
          - {type: text, label: Referral code}
          - {type: checkbox, label: I accept the terms, required: true, error: Please accept the terms.}
          - {type: button, label: Sign up}
  - type: banner
    label: We use cookies
    content:
      - {type: button, label: Accept, does: close}
